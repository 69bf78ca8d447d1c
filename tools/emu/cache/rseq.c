// SPDX-License-Identifier: GPL-2.0
#include <linux/rseq.h>

#include "base/guest.h"
#include "base/notes.h"
#include "cache/assemble.h"
#include "cache/rseq.h"

#define MOST_SEQUENCES 1024
/* From the instruction that names the descriptor to the sequence's first. */
#define FARTHEST_START 256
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

static bool names_descriptor(const struct thread *thread, uint64_t pc, const struct insn *insn,
			     struct rseq_cs *descriptor)
{
	bool has_constant = insn->opcode == OP_STORE_CONSTANT || (insn->opcode & 0xf8) == 0xb8;
	uint32_t signature;

	return (insn->rip_relative ? insn->opcode == OP_LEA : has_constant) &&
	       insn->operand % sizeof(*descriptor) == 0 && insn->operand - pc + NEAR < 2 * NEAR &&
	       insn->operand >= LOWEST &&
	       guest_read(descriptor, insn->operand, sizeof(*descriptor)) && !descriptor->version &&
	       descriptor->start_ip - pc < FARTHEST_START &&
	       guest_read(&signature, descriptor->abort_ip - sizeof(signature),
			  sizeof(signature)) &&
	       signature == thread->rseq_signature;
}

bool rseq_notice(const struct thread *thread, uint64_t pc, const struct insn *insn)
{
	struct sequence *sequence = sequences;
	struct rseq_cs descriptor;

	if (!thread->rseq || !names_descriptor(thread, pc, insn, &descriptor) ||
	    find(descriptor.start_ip))
		return true;
	while (sequence < sequences + count && sequence->size)
		sequence++;
	if (sequence == sequences + MOST_SEQUENCES)
		return false;
	*sequence = (struct sequence){ descriptor.start_ip, 0, descriptor.abort_ip,
				       thread->rseq_signature };
	shared_store(&sequence->size, descriptor.post_commit_offset);
	shared_store(&count, count + (sequence == sequences + count));
	return true;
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

void rseq_interrupt(const struct thread *thread)
{
	uint64_t place = thread->rseq + offsetof(struct rseq, rseq_cs), descriptor;

	if (thread->rseq && shared_load(&count) &&
	    guest_read(&descriptor, place, sizeof(descriptor)) &&
	    (zone_holds(&zones[ZONE_LITERALS], descriptor) || find(thread->regs.rip)))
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
