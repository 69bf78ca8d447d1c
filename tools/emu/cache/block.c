// SPDX-License-Identifier: GPL-2.0
#include "cache/block.h"
#include "base/vdso_32.h"
#include "cache/assemble.h"
#include "cache/shapes.h"

/* Code that is this near to the stack pointer is taken to be on the stack. */
#define STACK_REACH (16ULL << 20)

static int64_t read_signed(const uint8_t *bytes, size_t size)
{
	int64_t word;

	memcpy(&word, bytes, sizeof(word));
	return size ? (int64_t)((uint64_t)word << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

/* Returns whether the operand is memory just beside the stack pointer. */
static bool read_modrm(const struct form *form, const uint8_t *modrm, struct insn *insn)
{
	bool has_sib = modrm[0] < 0xc0 && (modrm[0] & 7) == RSP;
	unsigned int base = insn->rex_b << 3 | (modrm[has_sib] & 7);
	unsigned int index = has_sib ? insn->rex_x << 3 | (modrm[1] >> 3 & 7) : RSP;

	insn->reg = (form->rex & REX_R) << 1 | (modrm[0] >> 3 & 7);
	insn->rip_relative = space.wide && (modrm[0] & 0xc7) == RBP;
	/* This errs on the safe side, as with XMM11. */
	insn->uses_stolen |= insn->reg == R11 || form->vvvv == R11 || base == R11 || index == R11;
	return has_sib && base == RSP && index == RSP && !form->segment && !form->short_address;
}

static void describe(const struct form *form, const uint8_t *bytes, uint64_t pc, bool is_on_stack,
		     struct insn *insn)
{
	enum writes writes = form->shape.writes;
	uint64_t next = pc + form->length;

	*insn = (struct insn){
		.operand = read_signed(bytes + form->length - form->shape.tail, form->shape.tail),
		.length = form->length,
		.kind = form->shape.kind,
		.opcode = form->opcode,
		.modrm = form->modrm,
		.vvvv = form->vvvv,
		.segment = form->segment,
		.rex_b = form->rex & REX_B,
		.rex_x = form->rex & REX_X,
		.rex_w = form->rex & REX_W,
		.short_address = form->short_address,
		.sets_reg = form->shape.sets_reg,
		.uses_stolen = !space.wide,
	};
	if (!form->modrm)
		insn->uses_stolen |= (insn->rex_b << 3 | (form->opcode & 7)) == R11;
	else if (read_modrm(form, bytes + form->modrm, insn) && writes == WRITES_OPERAND)
		writes = WRITES_STACK;
	insn->may_write_code = writes > (is_on_stack ? WRITES_NOTHING : WRITES_STACK);

	if (pc == vdso_32.fast_call && pc)
		insn->kind = INSN_INT_80;
	if (insn->rip_relative)
		insn->operand = next + read_signed(bytes + form->modrm + 1, 4);
	else if (insn->kind == INSN_RETURN)
		insn->operand = (uint16_t)insn->operand;
	else if (insn->kind != INSN_PLAIN)
		insn->operand = guest_word(next + insn->operand);
}

/* Whether an event can describe the block with @insn in it. */
static bool fits(const struct block *block, const struct insn *insn, unsigned int *conditionals)
{
	if (insn->kind == INSN_CONDITIONAL || insn->kind == INSN_LOOP)
		++*conditionals;
	return *conditionals <= MOST_NOT_TAKEN && block->size + insn->length <= MOST_DISTANCE &&
	       !(insn->kind == INSN_CALL && insn->length != CALL_SIZE && block->count);
}

bool block_decode(struct thread *thread, struct block *block, size_t fetched, size_t limit,
		  enum pool_miss *why)
{
	bool is_on_stack = block->start - thread->regs.rsp + STACK_REACH < 2 * STACK_REACH;
	unsigned int conditionals = 0;
	struct form form;

	block->size = block->count = 0;
	while (block->size < limit && block->count < BLOCK_INSTRUCTIONS &&
	       form_of(thread, block->bytes + block->size, fetched - block->size, &form)) {
		struct insn *insn = &block->insns[block->count];
		uint64_t pc = block->start + block->size;

		describe(&form, block->bytes + block->size, pc, is_on_stack, insn);
		if (insn->kind >= INSN_FOREIGN) {
			*why = insn->kind == INSN_FOREIGN ? MISS_INSTRUCTION : MISS_SEGMENT;
			return block->count;
		}
		if (!fits(block, insn, &conditionals))
			break;
		insn->offset = block->size;
		block->size += insn->length;
		block->count++;
		/* The trap flag may be set now, and its trap must come before the next instruction.
		 */
		if (insn->kind >= INSN_JUMP || form.shape.sets_flags)
			break;
	}
	return true;
}
