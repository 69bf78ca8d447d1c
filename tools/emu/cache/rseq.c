// SPDX-License-Identifier: GPL-2.0
#include <linux/rseq.h>

#include "base/guest.h"
#include "base/notes.h"
#include "cache/assemble.h"
#include "cache/fragments.h"
#include "cache/rseq.h"

#define MOST_SEQUENCES	 1024
#define LONGEST_SEQUENCE (64 << 10)
#define OP_ADD_TO_EAX	 0x05
#define OP_ADD		 0x81
/* A descriptor is in the same file. Most other constants need not be tried, at the cost of a fault.
 */
#define NEAR   (256ULL << 20)
#define LOWEST (4 << 20)

/* Threads read these with no lock, so one never moves. A free one has no size. */
static struct sequence {
	uint64_t start;
	uint64_t size;
	uint64_t abort;
	uint32_t signature;
} sequences[MOST_SEQUENCES];
static size_t count;

static struct sequence *find(uint64_t pc)
{
	for (size_t i = 0; i < shared_load(&count); i++) {
		if (pc - sequences[i].start < shared_load(&sequences[i].size))
			return &sequences[i];
	}
	return NULL;
}

static bool has_fragments(uint64_t start, uint64_t end)
{
	for (uint64_t at = page_down(start) - PAGE; at < end; at += PAGE) {
		for_each_fragment(fragment, page_find(at)) {
			if (fragment->life != FRAGMENT_DEAD && fragment->start < end &&
			    fragment->start + fragment->size > start)
				return true;
		}
	}
	return false;
}

/* The signature before the abort address tells a descriptor from other data. */
static enum rseq_news try_address(const struct thread *thread, uint64_t address)
{
	struct sequence *sequence = sequences;
	struct rseq_cs descriptor;
	uint32_t signature;

	if (!guest_read(&descriptor, address, sizeof(descriptor)) || descriptor.version ||
	    descriptor.post_commit_offset - 1 >= LONGEST_SEQUENCE ||
	    descriptor.abort_ip - descriptor.start_ip + NEAR >= 2 * NEAR ||
	    descriptor.abort_ip < PAGE ||
	    !guest_read(&signature, descriptor.abort_ip - sizeof(signature), sizeof(signature)) ||
	    signature != thread->rseq_signature || find(descriptor.start_ip))
		return RSEQ_AS_KNOWN;
	while (sequence < sequences + count && sequence->size)
		sequence++;
	if (sequence == sequences + MOST_SEQUENCES)
		return RSEQ_TOO_MANY;
	*sequence = (struct sequence){ descriptor.start_ip, 0, descriptor.abort_ip, signature };
	shared_store(&sequence->size, descriptor.post_commit_offset);
	shared_store(&count, count + (sequence == sequences + count));
	return has_fragments(sequence->start, sequence->start + sequence->size)
		       ? RSEQ_TRANSLATED_ALREADY
		       : RSEQ_AS_KNOWN;
}

static enum rseq_news try_value(const struct thread *thread, uint64_t pc, uint64_t value)
{
	value = guest_word(value);
	if (value % sizeof(struct rseq_cs) || value - pc + NEAR >= 2 * NEAR || value < LOWEST)
		return RSEQ_AS_KNOWN;
	/* To read a constant such as 0xfff00000 would make the stack grow down to it. */
	if (!space.wide && sys(mincore, page_down(value), 1, &(char){ 0 }) == -ENOMEM)
		return RSEQ_AS_KNOWN;
	return try_address(thread, value);
}

/* The address that @insn makes, or 0. 32-bit code adds to its own address twice to get there. */
static uint64_t address_in(const struct block *block, const struct insn *insn, uint64_t regs[R8])
{
	const uint8_t *modrm = block->bytes + insn->offset + insn->modrm;
	int32_t displacement;

	if (insn->rip_relative)
		return insn->opcode == OP_LEA ? insn->operand : 0;
	if (insn->opcode == OP_STORE_CONSTANT || (insn->opcode & 0xf8) == 0xb8)
		return insn->operand;
	if (space.wide)
		return 0;
	if (insn->opcode == OP_ADD_TO_EAX)
		regs[RAX] += insn->operand;
	else if (insn->opcode == OP_ADD && (*modrm & 0xf8) == 0xc0)
		regs[*modrm & 7] += insn->operand;
	if (insn->opcode != OP_LEA || *modrm >> 6 != 2)
		return 0;
	memcpy(&displacement, modrm + 1, sizeof(displacement));
	return regs[*modrm & 7] + displacement;
}

enum rseq_news rseq_search(struct thread *thread, const struct block *block)
{
	const struct regs *now = &thread->regs;
	uint64_t regs[] = { now->rax, now->rcx, now->rdx, now->rbx,
			    now->rsp, now->rbp, now->rsi, now->rdi };
	enum rseq_news news = RSEQ_AS_KNOWN;

	for (size_t i = 0; thread->rseq && i < block->count; i++)
		news |= try_value(thread, block->start, address_in(block, &block->insns[i], regs));
	return news;
}

enum rseq_news rseq_catch_up(struct thread *thread)
{
	uint64_t descriptor = thread->unknown_sequence;

	thread->unknown_sequence = 0;
	return descriptor ? try_address(thread, descriptor) : RSEQ_AS_KNOWN;
}

void rseq_forget(uint64_t start, uint64_t end)
{
	for (size_t i = 0; i < count; i++) {
		if (sequences[i].start - start < end - start)
			shared_store(&sequences[i].size, 0);
	}
}

uint64_t rseq_abort_address(uint64_t pc)
{
	const struct sequence *sequence = find(pc);

	return sequence ? sequence->abort : 0;
}

void rseq_guard(const struct place *place, uint16_t state, size_t length)
{
	const struct sequence *sequence = find(place->pc);
	struct zone *literals = &zones[ZONE_LITERALS];
	struct point point = { place->pc, 0, pass_tag(place->not_taken),
			       state | STOLEN_SAVED | RCX_SAVED };
	struct rseq_cs *descriptor;
	uint8_t *abort, *start;

	if (!sequence)
		return;
	put(COLD, sequence->signature, sizeof(sequence->signature));
	abort = exit_add((struct exit){ .point = point, .kind = EXIT_ABORT });
	zone_take(literals, -(uintptr_t)literals->next % sizeof(*descriptor));
	descriptor = zone_take(literals, sizeof(*descriptor));

	point_before(place, state);
	put_save(STOLEN, SLOT_STOLEN);
	put_save(RCX, SLOT_RCX);
	point_before(place, point.state);
	put_restore(STOLEN, SLOT_RSEQ);
	put_constant(RCX, (uintptr_t)descriptor);
	put_op(CODE, true, OP_XCHG, 0, RCX, STOLEN);
	start = CODE->next;
	/* JRCXZ +2; JMP +5; JMP abort */
	put(CODE, OP_JRCXZ | 2 << 8 | 0xeb << 16 | JUMP_SIZE << 24, 4);
	put_jump(CODE, abort);
	put_restore(RCX, SLOT_RCX);
	put_restore(STOLEN, SLOT_STOLEN);
	point_before(place, state);
	*descriptor = (struct rseq_cs){ .start_ip = (uintptr_t)start,
					.post_commit_offset = CODE->next + length - start,
					.abort_ip = (uintptr_t)abort };
}

void rseq_interrupt(struct thread *thread)
{
	uint64_t place = thread->rseq + offsetof(struct rseq, rseq_cs), descriptor;

	if (!thread->rseq || !guest_read(&descriptor, place, sizeof(descriptor)) || !descriptor)
		return;
	if (!zone_holds(&zones[ZONE_LITERALS], descriptor))
		thread->unknown_sequence = descriptor;
	guest_write(place, &(uint64_t){ 0 }, sizeof(descriptor));
}

void rseq_abort(struct thread *thread)
{
	uint64_t abort = thread->rseq ? rseq_abort_address(thread->regs.rip) : 0;

	if (!abort)
		return;
	journal_enter_kernel(thread, NOTE_INTERRUPT);
	thread->regs.rip = abort;
}

/* Nothing aborts a thread that is not registered, so that gets a word which is never clear. */
uint64_t rseq_pointer(struct thread *thread)
{
	uint64_t *stand_in = (uint64_t *)(thread->low + PAGE) - 1;

	if (thread->rseq)
		return thread->rseq + offsetof(struct rseq, rseq_cs);
	*stand_in = 1;
	return (uintptr_t)stand_in;
}
