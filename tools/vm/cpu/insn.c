// SPDX-License-Identifier: GPL-2.0
/* A minimal x86 decoder, which classifies an instruction by its opcode and ModRM byte. */
#include "insn.h"

#define TWO_BYTE(opcode) (0x0f00 | (opcode))

/* Conditions 0 to 15 are those of Jcc; these follow in the order of their opcodes. */
enum {
	CONDITION_LOOPNE = 16,
	CONDITION_LOOPE,
	CONDITION_LOOP,
	CONDITION_JRCXZ,
};

struct encoding {
	unsigned int opcode;
	const u8 *operands;
	size_t operand_bytes;
	bool rep;
	bool address_size;
};

static bool is_prefix(u8 byte)
{
	switch (byte) {
	case 0x26:
	case 0x2e:
	case 0x36:
	case 0x3e:
	case 0x40 ... 0x4f:
	case 0x64 ... 0x67:
	case 0xf0:
	case 0xf2:
	case 0xf3:
		return true;
	default:
		return false;
	}
}

/* The last byte is never a prefix, which tells 32-bit code's INC and DEC from REX. */
static struct encoding split(const u8 *code, size_t size)
{
	struct encoding encoding = { 0 };
	const u8 *end = code + size;

	for (; end - code > 1 && is_prefix(*code); code++) {
		encoding.rep |= *code == 0xf2 || *code == 0xf3;
		encoding.address_size |= *code == 0x67;
	}
	encoding.opcode = *code++;
	if (encoding.opcode == 0x0f && code < end)
		encoding.opcode = TWO_BYTE(*code++);
	encoding.operands = code;
	encoding.operand_bytes = end - code;
	return encoding;
}

static bool has_displacement(const struct encoding *encoding)
{
	for (size_t i = 0; i < encoding->operand_bytes; i++)
		if (encoding->operands[i])
			return true;
	return false;
}

static enum insn_kind classify(const struct encoding *encoding)
{
	static const enum insn_kind group_5[8] = {
		[2] = INSN_INDIRECT_CALL,
		[3] = INSN_FAR,
		[4] = INSN_INDIRECT_JUMP,
		[5] = INSN_FAR,
	};
	unsigned int modrm = encoding->operand_bytes ? encoding->operands[0] : 0;
	unsigned int extension = modrm >> 3 & 7;

	switch (encoding->opcode) {
	case TWO_BYTE(0xa2):
		return INSN_CPUID;
	case TWO_BYTE(0x30):
		return INSN_WRMSR;
	case TWO_BYTE(0x32):
		return INSN_RDMSR;
	case TWO_BYTE(0x33):
		return INSN_RDPMC;
	case TWO_BYTE(0x01):
		return extension == 3 && modrm < 0xc0 ? INSN_LIDT : INSN_PLAIN;
	case 0x90:
		return encoding->rep ? INSN_PAUSE : INSN_PLAIN;
	case 0x6c ... 0x6f: /* INS, OUTS */
	case 0xa4 ... 0xa7: /* MOVS, CMPS */
	case 0xaa ... 0xaf: /* STOS, LODS, SCAS */
		return encoding->rep ? INSN_REP : INSN_PLAIN;
	case TWO_BYTE(0x22):
		return extension == 3 ? INSN_WRITE_CR3 : INSN_PLAIN;
	case TWO_BYTE(0xae):
		return extension == 4 && encoding->rep ? INSN_PTWRITE : INSN_PLAIN;
	case TWO_BYTE(0xc7):
		return extension == 1 ? INSN_CMPXCHG8B : INSN_PLAIN;
	case 0xe8:
		return INSN_CALL;
	case 0xe9:
	case 0xeb:
		return INSN_JUMP;
	case 0xc2 ... 0xc3:
		return INSN_RETURN;
	case 0x9a:
	case 0xca ... 0xcb:
	case 0xea:
		return INSN_FAR;
	case 0xff:
		return group_5[extension];
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3: /* LOOP, JRCXZ */
	case TWO_BYTE(0x80)... TWO_BYTE(0x8f):
		return has_displacement(encoding) ? INSN_CONDITIONAL : INSN_CONDITIONAL_TO_NEXT;
	case TWO_BYTE(0x05):
	case TWO_BYTE(0x34): /* SYSENTER */
		return INSN_SYSCALL;
	case TWO_BYTE(0x07):
	case TWO_BYTE(0x35): /* SYSEXIT */
		return INSN_SYSRET;
	case 0xcf:
		return INSN_IRET;
	case 0xcc ... 0xcd:
		return INSN_INT;
	default:
		return INSN_PLAIN;
	}
}

struct insn insn_decode(u64 address, const u8 *code, size_t size)
{
	struct insn insn = { .address = address, .size = size };
	struct encoding encoding;

	/* If QEMU stops at an instruction that crosses a page, it lists that one truncated. */
	if (!size)
		return insn;

	encoding = split(code, size);
	insn.kind = classify(&encoding);
	if (insn.kind == INSN_CONDITIONAL_TO_NEXT) {
		bool is_loop = encoding.opcode >> 4 == 0xe;

		insn.condition = (is_loop ? CONDITION_LOOPNE : 0) + (encoding.opcode & 0xf);
		insn.counts_in_ecx = encoding.address_size;
	}
	return insn;
}

bool insn_was_taken(struct insn branch, u64 rflags, u64 rcx)
{
	bool carry = rflags & BIT(0), parity = rflags & BIT(2), zero = rflags & BIT(6);
	bool sign = rflags & BIT(7), overflow = rflags & BIT(11), less = sign != overflow;
	bool holds[] = { overflow, carry, zero, carry || zero, sign, parity, less, less || zero };
	u64 count = branch.counts_in_ecx ? (u32)rcx : rcx;

	switch (branch.condition) {
	case CONDITION_LOOPNE:
		return count && !zero;
	case CONDITION_LOOPE:
		return count && zero;
	case CONDITION_LOOP:
		return count;
	case CONDITION_JRCXZ:
		return !count;
	default: /* an odd condition is the opposite of the one before it */
		return holds[branch.condition / 2] != branch.condition % 2;
	}
}
