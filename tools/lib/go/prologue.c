// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdbool.h>

#include <Zydis/Zydis.h>

#include "go/prologue.h"

/* In the running goroutine's structure, which R14 points to. */
#define STACK_GUARD 0x10

/* For a large frame: mov r12, rsp; sub r12, size; jb; cmp r12, guard; jbe. */
#define MOST_INSTRUCTIONS 5

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

static bool is_memory_at(const ZydisDecodedOperand *operand, ZydisRegister base)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == base;
}

/* Whether it is the @nth step of putting the bottom of a larger frame in R12. */
static bool finds_bottom(ZydisMnemonic mnemonic, const ZydisDecodedOperand *operands, int nth)
{
	if (nth)
		return mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_JB;
	if (!is_register(&operands[0], ZYDIS_REGISTER_R12))
		return false;
	if (mnemonic == ZYDIS_MNEMONIC_LEA)
		return is_memory_at(&operands[1], ZYDIS_REGISTER_RSP);
	return mnemonic == ZYDIS_MNEMONIC_MOV && is_register(&operands[1], ZYDIS_REGISTER_RSP);
}

size_t go_stack_check_size(const uint8_t *code, size_t size)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction insn;
	bool compared = false;
	ZydisDecoder decoder;
	size_t at = 0;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (int i = 0; i < MOST_INSTRUCTIONS; i++) {
		if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code + at, size - at, &insn,
						       operands)))
			return 0;
		at += insn.length;
		if (compared)
			return insn.mnemonic == ZYDIS_MNEMONIC_JBE ? at : 0;
		compared = insn.mnemonic == ZYDIS_MNEMONIC_CMP &&
			   is_register(&operands[0], i ? ZYDIS_REGISTER_R12 : ZYDIS_REGISTER_RSP) &&
			   is_memory_at(&operands[1], ZYDIS_REGISTER_R14) &&
			   operands[1].mem.disp.value == STACK_GUARD;
		if (!compared && !finds_bottom(insn.mnemonic, operands, i))
			return 0;
	}
	return 0;
}
