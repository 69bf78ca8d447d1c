// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <Zydis/Zydis.h>

#include "profile/faults.h"

/* The stack and the file's own data are taken to be there. */
static bool goes_through_pointer(const ZydisDecodedOperand *operand)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
	    operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
		return false;
	return operand->mem.index != ZYDIS_REGISTER_NONE ||
	       (operand->mem.base != ZYDIS_REGISTER_RIP &&
		operand->mem.base != ZYDIS_REGISTER_RSP && operand->mem.base != ZYDIS_REGISTER_ESP);
}

static bool may_fault(const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *operands)
{
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
		return false;
	case ZYDIS_MNEMONIC_DIV:
	case ZYDIS_MNEMONIC_IDIV:
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
		return true;
	default:
		for (size_t i = 0; i < insn->operand_count; i++) {
			if (goes_through_pointer(&operands[i]))
				return true;
		}
		return false;
	}
}

uint64_t profile_first_fault(struct dstrace_profile *profile, uint64_t start, uint64_t end)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction insn;
	ZydisDecoder decoder;
	struct fetch fetch;

	if (profile->bits == 32)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (; start < end; start += insn.length) {
		if (!code_fetch(profile->code, &profile->view, FILE_BASE + start, &fetch))
			profile->no_memory = true;
		if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, fetch.bytes, fetch.size, &insn,
							 operands)) ||
		    may_fault(&insn, operands))
			return start;
	}
	return end;
}
