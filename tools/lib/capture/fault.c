// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <Zydis/Zydis.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "capture/fault.h"

#define NULL_BYTES (64 << 10)
/* A JVM probes this far below its stack pointer. */
#define FURTHEST_PROBE	    (128 << 10)
#define LONGEST_INSTRUCTION 15

static bool is_canonical(uint64_t address)
{
	return address + (1ULL << 47) < 1ULL << 48;
}

/* False for a register that a moment does not have. */
static bool value_of(const struct dstrace_moment *moment, ZydisRegister name, uint64_t *value)
{
	static const uint8_t first_eight[] = {
		DSTRACE_REG_AX, DSTRACE_REG_CX, DSTRACE_REG_DX, DSTRACE_REG_BX,
		DSTRACE_REG_SP, DSTRACE_REG_BP, DSTRACE_REG_SI, DSTRACE_REG_DI,
	};
	size_t number = name - ZYDIS_REGISTER_RAX;

	*value = 0;
	if (name < ZYDIS_REGISTER_RAX || name > ZYDIS_REGISTER_R15)
		return name == ZYDIS_REGISTER_NONE;
	*value = moment->registers[number < 8 ? first_eight[number] : DSTRACE_REG_R8 + number - 8];
	return true;
}

static bool address_of(const struct dstrace_moment *moment, const ZydisDecodedOperand *operand,
		       uint64_t *address)
{
	uint64_t base, index;

	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
	    operand->mem.type != ZYDIS_MEMOP_TYPE_MEM ||
	    operand->mem.segment == ZYDIS_REGISTER_FS ||
	    operand->mem.segment == ZYDIS_REGISTER_GS ||
	    !value_of(moment, operand->mem.base, &base) ||
	    !value_of(moment, operand->mem.index, &index))
		return false;
	*address = base + index * operand->mem.scale + operand->mem.disp.value;
	return true;
}

static bool read_stack(const struct dstrace_stack_part *stack, uint64_t address, uint64_t *word)
{
	if (!stack || address - stack->address > stack->size - sizeof(*word))
		return false;
	memcpy(word, (const char *)stack->bytes + (address - stack->address), sizeof(*word));
	return true;
}

/* The CPU does not tell which address was not canonical, but the instruction does. */
static bool find_wild_address(const struct dstrace_moment *moment,
			      const struct dstrace_log_moment *logged,
			      const struct dstrace_stack_part *stack, uint64_t *address)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (moment->is_32_bit ||
	    ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, logged->bytes,
					       MIN(logged->byte_count, LONGEST_INSTRUCTION),
					       &instruction, operands)))
		return false;
	for (size_t i = 0; i < instruction.operand_count; i++) {
		if (address_of(moment, &operands[i], address) && !is_canonical(*address))
			return true;
	}
	switch (instruction.mnemonic) {
	case ZYDIS_MNEMONIC_LEAVE:
		*address = moment->registers[DSTRACE_REG_BP];
		return !is_canonical(*address);
	case ZYDIS_MNEMONIC_RET:
		return read_stack(stack, moment->registers[DSTRACE_REG_SP], address) &&
		       !is_canonical(*address);
	case ZYDIS_MNEMONIC_CALL:
	case ZYDIS_MNEMONIC_JMP:
		if (operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER)
			return value_of(moment, operands[0].reg.value, address) &&
			       !is_canonical(*address);
		return address_of(moment, &operands[0], address) &&
		       read_stack(stack, *address, address) && !is_canonical(*address);
	default:
		return false;
	}
}

/* It lies below all of the stack that can be read, and not far below the stack pointer. */
static bool is_in_guard(const struct dstrace_moment *moment, const struct dstrace_stack_part *stack)
{
	return stack && moment->address < stack->address &&
	       moment->address + FURTHEST_PROBE >= moment->registers[DSTRACE_REG_SP] &&
	       moment->address != moment->registers[DSTRACE_REG_IP];
}

static enum dstrace_memory memory_at(const struct dstrace_moment *moment, uint32_t flags,
				     const struct dstrace_stack_part *stack)
{
	bool is_fetch = moment->address - moment->registers[DSTRACE_REG_IP] < LONGEST_INSTRUCTION;
	bool is_unmapped = moment->code == SEGV_MAPERR;

	if (moment->signal == SIGBUS)
		return moment->code == BUS_ADRERR ? DSTRACE_MEMORY_PAST_FILE_END
						  : DSTRACE_MEMORY_UNKNOWN;
	if (is_unmapped && moment->address < NULL_BYTES)
		return DSTRACE_MEMORY_NULL;
	if (flags & DSTRACE_MOMENT_F_READABLE)
		return is_fetch ? DSTRACE_MEMORY_NOT_EXECUTABLE : DSTRACE_MEMORY_READ_ONLY;
	if (moment->code == SEGV_PKUERR)
		return DSTRACE_MEMORY_NO_ACCESS;
	if (!is_unmapped && !(flags & DSTRACE_MOMENT_F_UNREADABLE))
		return DSTRACE_MEMORY_UNKNOWN;
	if (is_in_guard(moment, stack))
		return DSTRACE_MEMORY_STACK_GUARD;
	return is_unmapped ? DSTRACE_MEMORY_UNMAPPED : DSTRACE_MEMORY_NO_ACCESS;
}

void fault_explain(struct dstrace_moment *moment, const struct dstrace_log_moment *logged,
		   const struct dstrace_stack_part *stack)
{
	uint64_t address;

	if ((moment->signal != SIGSEGV && moment->signal != SIGBUS) || moment->code <= 0 ||
	    (moment->signal == SIGBUS && moment->code == BUS_ADRALN))
		return;
	if (moment->code != SI_KERNEL) {
		moment->has_address = true;
		moment->address = logged->address;
		moment->memory = memory_at(moment, logged->flags, stack);
	} else if (find_wild_address(moment, logged, stack, &address)) {
		moment->has_address = true;
		moment->address = address;
		moment->memory = DSTRACE_MEMORY_NOT_CANONICAL;
	}
}
