// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdbool.h>
#include <string.h>

#include "decode/extensions.h"

#define LONGEST ZYDIS_MAX_INSTRUCTION_LENGTH

#define ESCAPE 0x0f
#define EVEX   0x62
#define VEX3   0xc4
#define VEX2   0xc5
#define REX2   0xd5
#define REX    0x40

#define REX2_MAP_1 0x80
#define REX_W	   0x08
#define JMPABS	   0xa1
#define VZERO	   0x77

/* APX's forms of old instructions, and those with the number of an MSR. */
#define MAP_PROMOTED 4
#define MAP_MSR	     7

struct encoding {
	uint8_t bytes[2 * LONGEST + 2]; /* zeros follow the code, so reading needs no checks */
	size_t size;
	size_t prefixes;
	bool is_64_bit;
	bool short_addresses;
	uint8_t selector; /* the prefix that selects among opcodes: 0x66, 0xf2, 0xf3 or 0 */
};

/* Other than REX. */
static bool is_prefix(uint8_t byte)
{
	return (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || byte == 0xf0 || byte == 0xf2 ||
	       byte == 0xf3;
}

static void read_prefixes(struct encoding *code, ZydisStackWidth width)
{
	bool other_addresses = false;

	for (;; code->prefixes++) {
		uint8_t byte = code->bytes[code->prefixes];

		if (byte == 0xf2 || byte == 0xf3 || (byte == 0x66 && !code->selector))
			code->selector = byte;
		else if (byte == 0x67)
			other_addresses = true;
		else if (!is_prefix(byte) && !(code->is_64_bit && (byte & 0xf0) == REX))
			break;
	}
	code->short_addresses =
		!code->is_64_bit && other_addresses != (width == ZYDIS_STACK_WIDTH_16);
}

/* Of a ModR/M byte, with its SIB and displacement. */
static size_t operand_size(const struct encoding *code, const uint8_t *modrm)
{
	unsigned int mod = *modrm >> 6, base = *modrm & 7;
	size_t size = 1;

	if (mod == 3)
		return size;
	if (code->short_addresses)
		return size + (mod ? mod : base == 6 ? 2 : 0);
	if (base == 4)
		base = modrm[size++] & 7;
	return size + (mod == 1 ? 1 : mod == 2 || base == 5 ? 4 : 0);
}

/* @evex is its prefix. */
static size_t promoted_immediate_size(const uint8_t *evex, const uint8_t *opcode)
{
	size_t wide = (evex[2] & 0x83) == 1 ? 2 : 4;
	bool is_test = (opcode[1] >> 3 & 7) < 2;

	switch (*opcode) {
	case 0x24:
	case 0x2c:
	case 0x6b:
	case 0x80:
	case 0x83:
	case 0xc0:
	case 0xc1:
	case 0xd4:
		return 1;
	case 0x69:
	case 0x81:
		return wide;
	case 0xf6:
		return is_test;
	case 0xf7:
		return is_test ? wide : 0;
	default:
		return 0;
	}
}

static size_t immediate_size(unsigned int map, const uint8_t *prefix, const uint8_t *opcode)
{
	switch (map) {
	case 1:
		return (*opcode & 0xfc) == 0x70 || *opcode == 0xc2 ||
		       (*opcode >= 0xc4 && *opcode <= 0xc6);
	case 3:
		return 1;
	case MAP_PROMOTED:
		return promoted_immediate_size(prefix, opcode);
	case MAP_MSR:
		return 4;
	default:
		return 0;
	}
}

static ZyanStatus check_length(const struct encoding *code, size_t length)
{
	if (length <= code->size)
		return ZYAN_STATUS_SUCCESS;
	return code->size < LONGEST ? ZYDIS_STATUS_NO_MORE_DATA : ZYDIS_STATUS_INSTRUCTION_TOO_LONG;
}

/* The opcode of @map comes after @skipped bytes of VEX, EVEX or escapes. */
static ZyanStatus measure(const struct encoding *code, unsigned int map, size_t skipped,
			  ZydisDecodedInstruction *insn)
{
	const uint8_t *prefix = code->bytes + code->prefixes, *opcode = prefix + skipped;
	size_t length = code->prefixes + skipped + 1;

	if (length <= code->size && (!map || map > MAP_MSR))
		return ZYDIS_STATUS_INVALID_MAP;
	if (map != 1 || *opcode != VZERO)
		length += operand_size(code, opcode + 1) + immediate_size(map, prefix, opcode);
	*insn = (ZydisDecodedInstruction){ .length = length };
	return check_length(code, length);
}

static void make_like(ZydisDecodedInstruction *insn, ZydisMnemonic mnemonic,
		      ZydisInstructionCategory category)
{
	insn->mnemonic = mnemonic;
	insn->meta.category = category;
}

/* 0F 01 with a third byte, of which each new CPU defines a few more. */
static ZyanStatus decode_system(const struct encoding *code, uint8_t third,
				ZydisDecodedInstruction *insn)
{
	*insn = (ZydisDecodedInstruction){ .length = code->prefixes + 3 };
	/* ERETS and ERETU, UIRET, and SEAMRET; then SEAMCALL */
	if ((third == 0xca && code->selector >= 0xf2) ||
	    (third == 0xec && code->selector == 0xf3) || (third == 0xcd && code->selector == 0x66))
		make_like(insn, ZYDIS_MNEMONIC_IRETQ, ZYDIS_CATEGORY_RET);
	else if (third == 0xcf && code->selector == 0x66)
		make_like(insn, ZYDIS_MNEMONIC_SYSCALL, ZYDIS_CATEGORY_SYSCALL);
	return check_length(code, insn->length);
}

static ZyanStatus ask_zydis(const ZydisDecoder *decoder, const uint8_t *bytes, size_t size,
			    ZydisDecodedInstruction *insn, ZydisDecodedOperand *operands)
{
	return operands ? ZydisDecoderDecodeFull(decoder, bytes, size, insn, operands)
			: ZydisDecoderDecodeInstruction(decoder, NULL, bytes, size, insn);
}

/* Whether REX2 is undefined with this opcode, as it is with all relative branches. */
static bool refuses_rex2(bool map_1, uint8_t opcode)
{
	unsigned int row = opcode >> 4;

	return map_1 ? row == 3 || row == 8
		     : row == 4 || row == 7 || row == 0xa || row == 0xe || opcode == ESCAPE ||
			       is_prefix(opcode);
}

/* REX2 has the bits of REX, a bit for the escape, and one more bit for each register. */
static ZyanStatus decode_rex2(const ZydisDecoder *decoder, struct encoding *code,
			      ZydisDecodedInstruction *insn, ZydisDecodedOperand *operands)
{
	uint8_t *rex2 = code->bytes + code->prefixes, bits = rex2[1];
	ZyanStatus status = check_length(code, code->prefixes + 3);

	if (ZYAN_FAILED(status))
		return status;
	if (!(bits & (REX2_MAP_1 | REX_W)) && rex2[2] == JMPABS) {
		*insn = (ZydisDecodedInstruction){ .length =
							   code->prefixes + 3 + sizeof(uint64_t) };
		make_like(insn, ZYDIS_MNEMONIC_JMP, ZYDIS_CATEGORY_UNCOND_BR);
		return check_length(code, insn->length);
	}
	if (refuses_rex2(bits & REX2_MAP_1, rex2[2]))
		return ZYDIS_STATUS_DECODING_ERROR;
	/* Of two REX prefixes only the second counts, so the length stays. */
	rex2[0] = REX | (bits & 0xf);
	rex2[1] = bits & REX2_MAP_1 ? ESCAPE : rex2[0];
	return ask_zydis(decoder, code->bytes, code->size, insn, operands);
}

ZyanStatus decode_instruction(const ZydisDecoder *decoder, const uint8_t *bytes, size_t size,
			      ZydisDecodedInstruction *insn, ZydisDecodedOperand *operands)
{
	struct encoding code = { .size = size < LONGEST ? size : LONGEST,
				 .is_64_bit = decoder->stack_width == ZYDIS_STACK_WIDTH_64 };
	const uint8_t *at;

	memcpy(code.bytes, bytes, code.size);
	read_prefixes(&code, decoder->stack_width);
	at = code.bytes + code.prefixes;
	if (operands)
		memset(operands, 0, ZYDIS_MAX_OPERAND_COUNT * sizeof(*operands));
	if (at[0] == ESCAPE && (at[1] == 0x38 || at[1] == 0x3a))
		return measure(&code, at[1] == 0x38 ? 2 : 3, 2, insn);
	/* Every Zydis knows VMLAUNCH and VMRESUME. */
	if (at[0] == ESCAPE && at[1] == 1 && at[2] >= 0xc0 && at[2] != 0xc2 && at[2] != 0xc3)
		return decode_system(&code, at[2], insn);
	if (at[0] == REX2 && code.is_64_bit)
		return decode_rex2(decoder, &code, insn, operands);
	/* In other modes these are also old opcodes, whose operand is in memory. */
	if (code.is_64_bit || at[1] >= 0xc0) {
		if (at[0] == VEX2)
			return measure(&code, 1, 2, insn);
		if (at[0] == VEX3)
			return measure(&code, at[1] & 0x1f, 3, insn);
		if (at[0] == EVEX)
			return measure(&code, at[1] & 7, 4, insn);
	}
	return ask_zydis(decoder, bytes, size, insn, operands);
}
