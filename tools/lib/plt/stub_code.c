// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * After an optional endbr, these are the forms:
 *
 *	[mov $NUMBER, %reg]  jmp *SLOT			plain; mold's with the number
 *	[push %reg]  mov SLOT, %reg  [call THUNK]  jmp	retpoline
 *	push $NUMBER  jmp SHARED			lazy
 */
#include <Zydis/Zydis.h>
#include <string.h>

#include "plt/stub_code.h"

/* The largest alignment of a stub. */
#define ALIGNMENT 32

struct reader {
	const struct code_area *area;
	ZydisDecoder decoder;
	uint64_t at; /* of @insn */
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static void go_to(struct reader *reader, uint64_t address)
{
	const struct code_area *area = reader->area;

	reader->at = address;
	if (ZYAN_FAILED(
		    ZydisDecoderDecodeFull(&reader->decoder, area->bytes + (address - area->start),
					   area->end - address, &reader->insn, reader->operands)))
		reader->insn = (ZydisDecodedInstruction){ .mnemonic = ZYDIS_MNEMONIC_INVALID };
}

static void advance(struct reader *reader)
{
	go_to(reader, reader->at + reader->insn.length);
}

/* Whether it is at @mnemonic, with a last operand of @type. */
static bool sees(const struct reader *reader, ZydisMnemonic mnemonic, ZydisOperandType type)
{
	return reader->insn.mnemonic == mnemonic &&
	       reader->operands[reader->insn.operand_count_visible - 1].type == type;
}

/* Steps over a direct branch, if it is at one. */
static bool take_branch(struct reader *reader, ZydisMnemonic mnemonic, struct stub_code *stub)
{
	uint64_t target = reader->at + reader->insn.length + reader->insn.raw.imm[0].value.s;

	if (!sees(reader, mnemonic, ZYDIS_OPERAND_TYPE_IMMEDIATE))
		return false;
	if (!stub->shared || target < stub->shared)
		stub->shared = target;
	advance(reader);
	return true;
}

/* Steps over an instruction that reads memory. False unless its address is a fixed one. */
static bool take_slot(struct reader *reader, uint64_t ebx, struct stub_code *stub)
{
	const ZydisDecodedOperandMem *memory =
		&reader->operands[reader->insn.operand_count_visible - 1].mem;

	if (memory->index != ZYDIS_REGISTER_NONE)
		return false;
	if (memory->base == ZYDIS_REGISTER_RIP)
		stub->slot = reader->at + reader->insn.length + memory->disp.value;
	else if (memory->base == ZYDIS_REGISTER_EBX)
		stub->slot = (uint32_t)(ebx + memory->disp.value);
	else if (memory->base == ZYDIS_REGISTER_NONE)
		stub->slot = (uint32_t)memory->disp.value;
	advance(reader);
	return stub->slot;
}

static bool take_stub(struct reader *reader, uint64_t ebx, struct stub_code *stub)
{
	if (reader->insn.mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
	    reader->insn.mnemonic == ZYDIS_MNEMONIC_ENDBR32)
		advance(reader);
	if (sees(reader, ZYDIS_MNEMONIC_PUSH, ZYDIS_OPERAND_TYPE_IMMEDIATE)) {
		advance(reader);
		return take_branch(reader, ZYDIS_MNEMONIC_JMP, stub);
	}
	if (sees(reader, ZYDIS_MNEMONIC_MOV, ZYDIS_OPERAND_TYPE_IMMEDIATE) ||
	    sees(reader, ZYDIS_MNEMONIC_PUSH, ZYDIS_OPERAND_TYPE_REGISTER))
		advance(reader);
	if (sees(reader, ZYDIS_MNEMONIC_JMP, ZYDIS_OPERAND_TYPE_MEMORY))
		return take_slot(reader, ebx, stub);
	if (!sees(reader, ZYDIS_MNEMONIC_MOV, ZYDIS_OPERAND_TYPE_MEMORY) ||
	    !take_slot(reader, ebx, stub))
		return false;
	take_branch(reader, ZYDIS_MNEMONIC_CALL, stub);
	return take_branch(reader, ZYDIS_MNEMONIC_JMP, stub);
}

bool stub_code_read(const struct code_area *area, uint64_t address, uint64_t ebx,
		    struct stub_code *stub)
{
	/* The first bytes of those forms, to spare the decoder nearly all other code. */
	static const uint8_t firsts[] = { 0xf3, 0xf2, 0xff, 0x41, 0xb9, 0x4c, 0x50, 0x68 };
	struct reader reader;

	if (address >= area->end ||
	    !memchr(firsts, area->bytes[address - area->start], sizeof(firsts)))
		return false;
	reader.area = area;
	ZydisDecoderInit(&reader.decoder,
			 area->is_32_bit ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32
					 : ZYDIS_MACHINE_MODE_LONG_64,
			 area->is_32_bit ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	go_to(&reader, address);
	*stub = (struct stub_code){ .start = address };
	if (!take_stub(&reader, ebx, stub))
		return false;
	stub->last = reader.at;
	while (reader.at - stub->last < ALIGNMENT && (reader.insn.mnemonic == ZYDIS_MNEMONIC_NOP ||
						      reader.insn.mnemonic == ZYDIS_MNEMONIC_INT3))
		advance(&reader);
	stub->end = reader.at;
	return true;
}
