// SPDX-License-Identifier: GPL-2.0
#include <linux/rseq.h>

#include "base/guest.h"
#include "cache/assemble.h"
#include "cache/rseq.h"

#define OP_STORE_CONSTANT 0xc7
/* From the instruction that names the descriptor to the sequence's first. */
#define FARTHEST_START 256
/* A descriptor is in the same file. Most other constants need not be tried, at the cost of a fault.
 */
#define NEAR   (256ULL << 20)
#define LOWEST (4 << 20)

bool rseq_begins(const struct thread *thread, uint64_t pc, const struct insn *insn)
{
	bool is_lea = insn->opcode == OP_LEA && insn->rip_relative;
	struct rseq_cs descriptor;
	uint32_t signature;

	return thread->rseq && insn->kind == INSN_PLAIN &&
	       (is_lea || insn->opcode == OP_STORE_CONSTANT || (insn->opcode & 0xf8) == 0xb8) &&
	       insn->operand % sizeof(descriptor) == 0 && insn->operand - pc + NEAR < 2 * NEAR &&
	       insn->operand >= LOWEST &&
	       guest_read(&descriptor, insn->operand, sizeof(descriptor)) && !descriptor.version &&
	       descriptor.start_ip - pc < FARTHEST_START &&
	       guest_read(&signature, descriptor.abort_ip - sizeof(signature), sizeof(signature)) &&
	       signature == thread->rseq_signature;
}
