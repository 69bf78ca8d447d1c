// SPDX-License-Identifier: GPL-2.0
#include <Zydis/Zydis.h>
#include <asm/prctl.h>

#include "base/switch.h"
#include "cache/assemble.h"
#include "cache/block.h"
#include "cache/rseq.h"

#define CALL_SIZE 5
/* Code that is this near to the stack pointer is taken to be on the stack. */
#define STACK_REACH (16 << 20)

struct decoded {
	ZydisDecodedInstruction is;
	ZydisDecoderContext context;
};

static uint64_t swap_fs_base(uint64_t base)
{
	uint64_t old = 0;

	if (space.has_fsgsbase) {
		__asm__ volatile("rdfsbase %0; wrfsbase %1" : "=&r"(old) : "r"(base) : "memory");
	} else {
		sys(arch_prctl, ARCH_GET_FS, &old);
		sys(arch_prctl, ARCH_SET_FS, base);
	}
	return old;
}

/* Zydis is built for ordinary programs: it uses SSE, and reads a canary through FS. */
static uint64_t enter_decoder(struct thread *thread)
{
	save_vectors(thread->vectors);
	__atomic_store_n(&thread->in_decoder, true, __ATOMIC_RELAXED);
	return space.wide ? swap_fs_base((uintptr_t)thread) : 0;
}

static void leave_decoder(struct thread *thread, uint64_t fs_base)
{
	if (space.wide)
		swap_fs_base(fs_base);
	load_vectors(thread->vectors);
	__atomic_store_n(&thread->in_decoder, false, __ATOMIC_RELAXED);
}

static bool has_modrm(const ZydisDecodedInstruction *is)
{
	return is->attributes & ZYDIS_ATTRIB_HAS_MODRM;
}

/* It errs on the safe side, as with XMM11. */
static bool names_r11(const struct decoded *decoded, const struct insn *insn)
{
	const ZydisDecodedInstruction *is = &decoded->is;
	bool has_sib = is->attributes & ZYDIS_ATTRIB_HAS_SIB;
	unsigned int base = has_sib ? is->raw.sib.base : is->raw.modrm.rm;

	if (!has_modrm(is))
		return insn->rex_b && (is->opcode & 7) == (R11 & 7);
	return insn->reg == R11 || insn->vvvv == R11 || (insn->rex_b && base == (R11 & 7)) ||
	       (insn->rex_x && has_sib && is->raw.sib.index == (R11 & 7));
}

static bool uses_our_segment(const ZydisDecodedInstruction *is, const struct insn *insn)
{
	const unsigned int fs = 4, gs = 5;

	if (insn->segment == (space.wide ? PREFIX_GS : PREFIX_FS))
		return is->mnemonic != ZYDIS_MNEMONIC_NOP;
	if (is->mnemonic == ZYDIS_MNEMONIC_MOV)
		return is->opcode == 0x8e && is->raw.modrm.reg == (space.wide ? gs : fs);
	if (is->mnemonic == ZYDIS_MNEMONIC_POP)
		return is->opcode == (space.wide ? 0xa9 : 0xa1);
	return is->mnemonic == (space.wide ? ZYDIS_MNEMONIC_LGS : ZYDIS_MNEMONIC_LFS) ||
	       is->mnemonic == ZYDIS_MNEMONIC_RDGSBASE || is->mnemonic == ZYDIS_MNEMONIC_WRGSBASE;
}

/* -1 if it moves control in a way that is not translated. */
static int kind_of(const ZydisDecodedInstruction *is)
{
	bool far = is->opcode == 0xff ? is->raw.modrm.reg & 1
				      : is->opcode == 0x9a || is->opcode == 0xea ||
						(is->opcode & 0xfe) == 0xca;

	switch (is->mnemonic) {
	case ZYDIS_MNEMONIC_JMP:
		return far ? -1 : is->opcode == 0xff ? INSN_INDIRECT_JUMP : INSN_JUMP;
	case ZYDIS_MNEMONIC_CALL:
		return far ? -1 : is->opcode == 0xff ? INSN_INDIRECT_CALL : INSN_CALL;
	case ZYDIS_MNEMONIC_RET:
		return far ? -1 : INSN_RETURN;
	case ZYDIS_MNEMONIC_SYSCALL:
		return space.wide ? INSN_SYSCALL : -1;
	case ZYDIS_MNEMONIC_INT3:
		return INSN_INT3;
	case ZYDIS_MNEMONIC_INT1:
		return INSN_INT1;
	case ZYDIS_MNEMONIC_INT:
		/* The other vectors fault where they stand. */
		return is->raw.imm[0].value.u == 0x80 ? INSN_INT_80
		       : is->raw.imm[0].value.u == 3  ? INSN_INT3
		       : is->raw.imm[0].value.u == 4  ? -1
						      : INSN_PLAIN;
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_UIRET:
	case ZYDIS_MNEMONIC_SYSENTER:
	case ZYDIS_MNEMONIC_XBEGIN:
	case ZYDIS_MNEMONIC_ENCLU:
		return -1;
	default:
		if (!is->raw.imm[0].is_relative)
			return INSN_PLAIN;
		return (is->opcode & 0xfc) == 0xe0 ? INSN_LOOP : INSN_CONDITIONAL;
	}
}

/* False if it cannot be translated. */
static bool describe(const struct decoded *decoded, uint64_t pc, struct insn *insn,
		     enum pool_miss *why)
{
	const ZydisDecodedInstruction *is = &decoded->is;
	bool short_operand = false;
	int kind = kind_of(is);

	*insn = (struct insn){
		.length = is->length,
		.kind = kind,
		.opcode = is->opcode,
		.modrm = is->raw.modrm.offset,
		.reg = decoded->context.vector_unified.R << 3 | is->raw.modrm.reg,
		.vvvv = decoded->context.vector_unified.vvvv,
		.rex_b = decoded->context.vector_unified.B,
		.rex_x = decoded->context.vector_unified.X,
		.rex_w = decoded->context.vector_unified.W,
		.rip_relative = space.wide && has_modrm(is) && !is->raw.modrm.mod &&
				is->raw.modrm.rm == RBP,
		.sets_reg = is->operand_width >= 32 &&
			    (is->mnemonic == ZYDIS_MNEMONIC_LEA ||
			     (is->mnemonic == ZYDIS_MNEMONIC_MOV && is->opcode == OP_LOAD)),
	};
	for (size_t i = 0; i < is->raw.prefix_count; i++) {
		uint8_t prefix = is->raw.prefixes[i].value;

		if (prefix == PREFIX_FS || prefix == PREFIX_GS)
			insn->segment = prefix;
		insn->short_address |= prefix == PREFIX_ADDRESS;
		short_operand |= prefix == PREFIX_OPERAND && !insn->rex_w;
	}
	insn->uses_stolen = !space.wide || names_r11(decoded, insn);

	if (insn->rip_relative)
		insn->operand = pc + is->length + is->raw.disp.value;
	else if (is->raw.imm[0].is_relative)
		insn->operand = guest_word(pc + is->length + is->raw.imm[0].value.s);
	else
		insn->operand = is->raw.imm[0].value.u;

	*why = uses_our_segment(is, insn) ? MISS_SEGMENT : MISS_INSTRUCTION;
	return *why != MISS_SEGMENT && kind >= 0 &&
	       !(short_operand && kind != INSN_PLAIN && kind <= INSN_RETURN);
}

static bool may_write_code(const ZydisDecoder *decoder, const struct decoded *decoded,
			   bool is_on_stack)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	size_t count = decoded->is.operand_count;

	if (count && !ZYAN_SUCCESS(ZydisDecoderDecodeOperands(decoder, &decoded->context,
							      &decoded->is, operands, count)))
		return true;
	for (size_t i = 0; i < count; i++) {
		const ZydisDecodedOperand *operand = &operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
		    (is_on_stack || operand->mem.index != ZYDIS_REGISTER_NONE ||
		     operand->mem.base != (space.wide ? ZYDIS_REGISTER_RSP : ZYDIS_REGISTER_ESP)))
			return true;
	}
	return false;
}

/* After POPF the trap flag may be set, and that trap must come before the next instruction. */
static bool is_last(const ZydisDecodedInstruction *is, const struct insn *insn)
{
	return insn->kind >= INSN_JUMP || is->mnemonic == ZYDIS_MNEMONIC_POPF ||
	       is->mnemonic == ZYDIS_MNEMONIC_POPFD || is->mnemonic == ZYDIS_MNEMONIC_POPFQ;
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
	uint64_t fs_base = enter_decoder(thread);
	unsigned int conditionals = 0;
	bool translatable = true;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
			 space.wide ? ZYDIS_MACHINE_MODE_LONG_64
				    : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
			 space.wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, !block->checked);
	for (block->size = block->count = 0;
	     block->size < limit && block->count < BLOCK_INSTRUCTIONS;) {
		struct insn *insn = &block->insns[block->count];
		uint64_t pc = block->start + block->size;
		struct decoded decoded;

		if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
			    &decoder, &decoded.context, block->bytes + block->size,
			    fetched - block->size, &decoded.is)))
			break;
		translatable = describe(&decoded, pc, insn, why);
		if (translatable && rseq_begins(thread, pc, insn)) {
			translatable = false;
			*why = MISS_RSEQ;
		}
		if (!translatable || !fits(block, insn, &conditionals))
			break;
		insn->offset = block->size;
		insn->may_write_code =
			block->checked && may_write_code(&decoder, &decoded, is_on_stack);
		block->size += insn->length;
		block->count++;
		if (is_last(&decoded.is, insn))
			break;
	}
	leave_decoder(thread, fs_base);
	return block->count || translatable;
}
