// SPDX-License-Identifier: GPL-2.0
#include <asm/ldt.h>
#include <asm/prctl.h>
#include <sys/mman.h>

#include "base/switch.h"
#include "base/thread.h"
#include "base/zone.h"

#define SET_THREAD_AREA_32 243
/* The last of a thread's three entries in the GDT. The kernel hands them out from the first. */
#define OUR_GDT_ENTRY 14

_Static_assert(offsetof(struct thread, regs.rsp) == THREAD_RSP, "see switch.h");
_Static_assert(offsetof(struct thread, own_stack) == THREAD_OWN_STACK, "see switch.h");
_Static_assert(offsetof(struct thread, holding) == THREAD_HOLDING, "see switch.h");
_Static_assert(offsetof(struct context, regs) == CONTEXT_REGS, "see switch.h");

static uint64_t take_hints(uint32_t count)
{
	static uint32_t taken;

	return space.image + THREADS_DISTANCE +
	       __atomic_fetch_add(&taken, count, __ATOMIC_RELAXED) %
		       ((POOL_DISTANCE - THREADS_DISTANCE) / THREAD_STRIDE) * THREAD_STRIDE;
}

uint64_t thread_next_hint(void)
{
	return take_hints(1);
}

char *thread_map_row(uint32_t count)
{
	return map_own(take_hints(count), count * THREAD_STRIDE, PROT_READ | PROT_WRITE, 0);
}

struct thread *thread_make_in(char *memory)
{
	struct thread *thread = (struct thread *)(memory + OWN_STACK_SIZE + SIGNAL_STACK_SIZE);

	thread->low = memory + THREAD_SIZE - PAGE;
	thread->in_kernel = true;
	thread->alternate.ss_flags = SS_DISABLE;
	return thread;
}

struct thread *thread_create(void)
{
	char *memory = map_own(thread_next_hint(), THREAD_SIZE, PROT_READ | PROT_WRITE, 0), *low;
	struct thread *thread;

	if (!memory)
		return NULL;
	thread = thread_make_in(memory);
	if (space.wide)
		return thread;
	low = map_own(0, LOW_SIZE, PROT_READ | PROT_WRITE, MAP_32BIT);
	if (!low) {
		sys(munmap, memory, THREAD_SIZE);
		return NULL;
	}
	thread->low = low + LOW_SIZE - PAGE;
	return thread;
}

void thread_list(struct thread *thread)
{
	thread->process->users++;
	thread->next = space.threads;
	space.threads = thread;
}

void thread_unlist(struct thread *thread)
{
	struct thread **link = &space.threads;

	while (*link && *link != thread)
		link = &(*link)->next;
	if (*link) {
		*link = thread->next;
		if (!--thread->process->users)
			sys(munmap, thread->process, sizeof(*thread->process));
	}
	if (!space.wide)
		sys(munmap, thread->low + PAGE - LOW_SIZE, LOW_SIZE);
}

void thread_free(struct thread *thread)
{
	thread_unlist(thread);
	sys(munmap, thread_memory(thread), THREAD_SIZE);
}

long sys_32(long number, uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
	const uint64_t args[6] = { a, b, c, d };

	return sys_call_32(number, args);
}

/* 32-bit code reaches only the first 4 GiB, and takes a segment's base from a descriptor. */
static bool set_low_segment(struct thread *thread)
{
	struct user_desc *descriptor = (struct user_desc *)thread->low;
	char *step = thread->low + PAGE - LOW_SIZE;

	if (failed(sys(mremap, (char *)thread->tracer - POOL_STEP, 0, POOL_STEP + PAGE,
		       MREMAP_MAYMOVE | MREMAP_FIXED, step)))
		return false;
	thread->slots = (struct emu_slots *)(step + POOL_STEP);
	*descriptor = (struct user_desc){
		.entry_number = OUR_GDT_ENTRY,
		.base_addr = (uintptr_t)thread->slots,
		.limit = 0xfffff,
		.seg_32bit = 1,
		.limit_in_pages = 1,
	};
	if (sys_32(SET_THREAD_AREA_32, (uintptr_t)descriptor, 0, 0, 0))
		return false;
	__asm__ volatile("mov %0, %%fs; mov %1, %%ds; mov %1, %%es"
			 :
			 : "r"(OUR_GDT_ENTRY << 3 | 3), "r"(DATA_SELECTOR));
	return true;
}

bool thread_settle(struct thread *thread)
{
	stack_t stack = thread_signal_stack(thread);

	thread->pid = sys(getpid);
	thread->tid = sys(gettid);
	sys(sigaltstack, &stack);
	if (!thread->tracer)
		return false;
	thread->slots = &thread->tracer->slots;
	*thread_slot(thread, SLOT_THREAD) = (uintptr_t)thread;
	return space.wide ? !sys(arch_prctl, ARCH_SET_GS, thread->slots) : set_low_segment(thread);
}

void thread_unsettle(void)
{
	if (space.wide)
		sys(arch_prctl, ARCH_SET_GS, 0);
	else
		__asm__ volatile("mov %0, %%fs" : : "r"(0));
}

bool thread_is_traced(const struct thread *thread)
{
	return thread->tracer && !thread->in_exec && thread->traced_tid &&
	       thread->tracer->tid == thread->traced_tid &&
	       !shared_load(&thread->tracer->control.ended);
}
