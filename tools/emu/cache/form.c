// SPDX-License-Identifier: GPL-2.0
#include <Zydis/Zydis.h>
#include <asm/prctl.h>

#include "base/switch.h"
#include "cache/assemble.h"
#include "cache/form.h"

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

static bool uses_our_segment(const ZydisDecodedInstruction *is, uint8_t segment)
{
	const unsigned int fs = 4, gs = 5;

	if (segment == (space.wide ? PREFIX_GS : PREFIX_FS))
		return is->mnemonic != ZYDIS_MNEMONIC_NOP;
	if (is->mnemonic == ZYDIS_MNEMONIC_MOV)
		return is->opcode == 0x8e && is->raw.modrm.reg == (space.wide ? gs : fs);
	if (is->mnemonic == ZYDIS_MNEMONIC_POP)
		return is->opcode == (space.wide ? 0xa9 : 0xa1);
	return is->mnemonic == (space.wide ? ZYDIS_MNEMONIC_LGS : ZYDIS_MNEMONIC_LFS) ||
	       is->mnemonic == ZYDIS_MNEMONIC_RDGSBASE || is->mnemonic == ZYDIS_MNEMONIC_WRGSBASE;
}

static enum insn_kind kind_of(const ZydisDecodedInstruction *is)
{
	bool far = is->opcode == 0xff ? is->raw.modrm.reg & 1
				      : is->opcode == 0x9a || is->opcode == 0xea ||
						(is->opcode & 0xfe) == 0xca;

	switch (is->mnemonic) {
	case ZYDIS_MNEMONIC_JMP:
		return far ? INSN_FOREIGN : is->opcode == 0xff ? INSN_INDIRECT_JUMP : INSN_JUMP;
	case ZYDIS_MNEMONIC_CALL:
		return far ? INSN_FOREIGN : is->opcode == 0xff ? INSN_INDIRECT_CALL : INSN_CALL;
	case ZYDIS_MNEMONIC_RET:
		return far ? INSN_FOREIGN : INSN_RETURN;
	case ZYDIS_MNEMONIC_SYSCALL:
		return space.wide ? INSN_SYSCALL : INSN_FOREIGN;
	case ZYDIS_MNEMONIC_INT3:
		return INSN_INT3;
	case ZYDIS_MNEMONIC_INT1:
		return INSN_INT1;
	case ZYDIS_MNEMONIC_INT:
		/* The other vectors fault where they stand. */
		return is->raw.imm[0].value.u == 0x80 ? INSN_INT_80
		       : is->raw.imm[0].value.u == 3  ? INSN_INT3
		       : is->raw.imm[0].value.u == 4  ? INSN_FOREIGN
						      : INSN_PLAIN;
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_UIRET:
	case ZYDIS_MNEMONIC_SYSENTER:
	case ZYDIS_MNEMONIC_XBEGIN:
	case ZYDIS_MNEMONIC_ENCLU:
		return INSN_FOREIGN;
	default:
		if (!is->raw.imm[0].is_relative)
			return INSN_PLAIN;
		return (is->opcode & 0xfc) == 0xe0 ? INSN_LOOP : INSN_CONDITIONAL;
	}
}

static enum writes writes_of(const ZydisDecodedOperand *operands, size_t count)
{
	enum writes writes = WRITES_NOTHING;

	for (const ZydisDecodedOperand *operand = operands; operand < operands + count; operand++) {
		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
		    !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;
		if (writes)
			return WRITES_ANYWHERE;
		if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM)
			writes = operand->mem.type == ZYDIS_MEMOP_TYPE_MEM ? WRITES_OPERAND
									   : WRITES_ANYWHERE;
		else if (operand->mem.base ==
			 (space.wide ? ZYDIS_REGISTER_RSP : ZYDIS_REGISTER_ESP))
			writes = WRITES_STACK;
		else
			writes = WRITES_ANYWHERE;
	}
	return writes;
}

/* After these opcodes, the rest of the ModRM or the constant can make quite another instruction. */
static bool is_plainly_encoded(const ZydisDecodedInstruction *is)
{
	if (is->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
		return false;
	if (is->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT)
		return is->mnemonic != ZYDIS_MNEMONIC_INT;
	return is->opcode_map == ZYDIS_OPCODE_MAP_0F && is->opcode != 0x01 &&
	       (is->opcode & 0xf8) != 0x20;
}

static void describe(const ZydisDecodedInstruction *is, const ZydisDecoderContext *context,
		     struct form *form)
{
	bool has_modrm = is->attributes & ZYDIS_ATTRIB_HAS_MODRM, short_operand = false;
	enum insn_kind kind = kind_of(is);

	*form = (struct form){
		.shape = {
			.is_known = true,
			.tail = (is->raw.imm[0].size + is->raw.imm[1].size + (has_modrm ? 0 : is->raw.disp.size)) / 8,
			.sets_reg = is->operand_width >= 32 &&
				    (is->mnemonic == ZYDIS_MNEMONIC_LEA ||
				     (is->mnemonic == ZYDIS_MNEMONIC_MOV && is->opcode == OP_LOAD)),
			.sets_flags = is->mnemonic == ZYDIS_MNEMONIC_POPF ||
				      is->mnemonic == ZYDIS_MNEMONIC_POPFD ||
				      is->mnemonic == ZYDIS_MNEMONIC_POPFQ,
		},
		.length = is->length,
		.opcode = is->opcode,
		.modrm = has_modrm ? is->raw.modrm.offset : 0,
		.rex = context->vector_unified.W * REX_W | context->vector_unified.R * REX_R |
		       context->vector_unified.X * REX_X | context->vector_unified.B * REX_B,
		.vvvv = context->vector_unified.vvvv,
		.is_plainly_encoded = is_plainly_encoded(is),
	};
	for (size_t i = 0; i < is->raw.prefix_count; i++) {
		uint8_t prefix = is->raw.prefixes[i].value;

		if (prefix == PREFIX_FS || prefix == PREFIX_GS)
			form->segment = prefix;
		form->short_address |= prefix == PREFIX_ADDRESS;
		short_operand |= prefix == PREFIX_OPERAND && !(form->rex & REX_W);
	}
	/* Intel and AMD disagree on what such a branch does. */
	if (short_operand && kind != INSN_PLAIN && kind <= INSN_RETURN)
		kind = INSN_FOREIGN;
	form->shape.kind = uses_our_segment(is, form->segment) ? INSN_OUR_SEGMENT : kind;
}

bool form_decode(struct thread *thread, const uint8_t *bytes, size_t size, struct form *form)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	uint64_t fs_base = enter_decoder(thread);
	ZydisDecodedInstruction is;
	ZydisDecoderContext context;
	ZydisDecoder decoder;
	bool decoded;

	ZydisDecoderInit(&decoder,
			 space.wide ? ZYDIS_MACHINE_MODE_LONG_64
				    : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
			 space.wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	decoded =
		ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, &context, bytes, size, &is)) &&
		(!is.operand_count ||
		 ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, &is, operands,
							 is.operand_count)));
	leave_decoder(thread, fs_base);
	if (!decoded)
		return false;
	describe(&is, &context, form);
	form->shape.writes = writes_of(operands, is.operand_count);
	return true;
}
