// SPDX-License-Identifier: GPL-2.0
#include "cache/points.h"
#include "base/notes.h"
#include "base/switch.h"
#include "base/thread.h"
#include "cache/zones.h"

#define FLAG_OVERFLOW 0x800
#define FLAGS_OF_LAHF 0xd5

/* Other threads search the points meanwhile, so one is counted only when it is whole. */
void point_add(uint64_t pc, uint16_t tag, uint16_t state)
{
	struct zone *zone = &zones[ZONE_POINTS];
	struct point *point = (struct point *)zone->next;
	uint32_t offset = zone_used(&zones[ZONE_CODE]);

	if (zone_used(zone) && point[-1].offset == offset)
		point--;
	*point = (struct point){ pc, offset, tag, state };
	__atomic_store_n(&zone->next, (uint8_t *)(point + 1), __ATOMIC_RELEASE);
}

struct point point_at(uint64_t address)
{
	const struct zone *zone = &zones[ZONE_POINTS];
	const struct point *low = (struct point *)zone->base;
	const struct point *high = (struct point *)shared_load(&zone->next);
	uint32_t offset = address - (uintptr_t)zones[ZONE_CODE].base;
	struct point point;

	while (high - low > 1) {
		const struct point *middle = low + (high - low) / 2;

		if (middle->offset <= offset)
			low = middle;
		else
			high = middle;
	}
	point = *low;
	if (point.state & PC_MOVES)
		point.pc += offset - point.offset;
	return point;
}

static uint64_t *reg_of(struct regs *regs, unsigned int number)
{
	uint64_t *const named[] = { &regs->rax, &regs->rcx, &regs->rdx, &regs->rbx,
				    &regs->rsp, &regs->rbp, &regs->rsi, &regs->rdi };

	return number < R8 ? named[number] : (uint64_t *)regs + (number - R8);
}

uint64_t point_recover(struct thread *thread, const struct point *point)
{
	struct regs *regs = &thread->regs;
	uint64_t *scratch = reg_of(regs, point->state >> 8), *stolen = reg_of(regs, STOLEN);

	if (point->state & PC_IN_JOURNAL)
		regs->rip = event_address(*journal_event(thread, 1));
	else
		regs->rip = point->state & PC_IN_SCRATCH ? *scratch : point->pc;
	if (point->state & FLAGS_IN_AX)
		regs->rflags = (regs->rflags & ~(FLAG_OVERFLOW | FLAGS_OF_LAHF)) |
			       (regs->rax >> 8 & FLAGS_OF_LAHF) | (regs->rax & 1) * FLAG_OVERFLOW;
	if (point->state & RCX_SAVED)
		regs->rcx = *thread_slot(thread, SLOT_RCX);
	if (point->state & RCX_SWAPPED)
		regs->rcx = *stolen;
	if (point->state & STOLEN_SAVED)
		*stolen = *thread_slot(thread, SLOT_STOLEN);
	if (point->state & SCRATCH_SAVED)
		*scratch = *thread_slot(thread, SLOT_SCRATCH);
	/* What 32-bit code leaves in the upper halves is undefined. */
	for (unsigned int number = 0; !space.wide && number < R8; number++)
		*reg_of(regs, number) = (uint32_t)*reg_of(regs, number);
	regs->rip = guest_word(regs->rip);
	return make_event(point->tag, regs->rip);
}
