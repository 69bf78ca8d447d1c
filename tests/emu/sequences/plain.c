// SPDX-License-Identifier: GPL-2.0
/*
 * Plain instructions are random bytes that decode to something harmless, so they come in every
 * encoding, with prefixes and bits that mean nothing. Their memory operands are then aimed at the
 * data. They may still fault.
 */
#include <Zydis/Zydis.h>

#include "code.h"

enum encoding {
	ONE_BYTE,
	ESCAPED,
	VEX,
	EVEX
};

struct candidate {
	size_t start;
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	const ZydisDecodedOperand *memory;
};

static void emit_opcode(enum encoding encoding)
{
	if (ONE_IN(8))
		EMIT(ONE_OF(0x2e, 0x3e, 0x26, 0x36, 0x67));
	if (encoding < VEX && ONE_IN(3))
		EMIT(ONE_OF(0x66, 0x66, 0xf2, 0xf3, 0xf0));
	if (encoding < VEX && code.wide && !ONE_IN(4))
		EMIT(0x40 | below(16));

	if (encoding == ESCAPED) {
		EMIT(0x0f);
		if (ONE_IN(3))
			EMIT(ONE_OF(0x38, 0x3a));
	} else if (encoding == VEX && ONE_IN(4)) {
		EMIT(0xc5, below(256));
	} else if (encoding == VEX) {
		EMIT(0xc4, below(8) << 5 | (1 + below(3)), below(256) | ONE_OF(0, 0, 0x78));
	} else if (encoding == EVEX) {
		EMIT(0x62, below(16) << 4 | (1 + below(3)));
		EMIT(below(256) | ONE_OF(4, 0x7c), below(256) | 8);
	}
	/* BMI's are few, and name up to three general registers. */
	EMIT(encoding == VEX && ONE_IN(3) ? 0xf0 + below(8) : below(256));
}

static bool decode(struct candidate *it)
{
	ZydisDecoder decoder;

	if (code.wide)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.bytes + it->start,
						   code.size - it->start, &it->insn, it->operands));
}

static bool is_harmless(const ZydisDecodedInstruction *insn)
{
	/* FS and GS lead to other memory in each run. */
	for (size_t i = 0; i < insn->raw.prefix_count; i++) {
		if ((insn->raw.prefixes[i].value & ~1) == 0x64)
			return false;
	}
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_CPUID: /* names the CPU that it runs on */
	case ZYDIS_MNEMONIC_LDMXCSR:
	case ZYDIS_MNEMONIC_VLDMXCSR:
	case ZYDIS_MNEMONIC_FLDCW:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
		return false;
	default:
		break;
	}
	switch (insn->meta.category) {
	case ZYDIS_CATEGORY_SYSTEM:
	case ZYDIS_CATEGORY_IO:
	case ZYDIS_CATEGORY_INTERRUPT:
		return false;
	default:
		break;
	}
	switch (insn->meta.isa_ext) {
	case ZYDIS_ISA_EXT_BASE:
	case ZYDIS_ISA_EXT_LONGMODE:
	case ZYDIS_ISA_EXT_X87:
	case ZYDIS_ISA_EXT_MMX:
	case ZYDIS_ISA_EXT_SSE:
	case ZYDIS_ISA_EXT_SSE2:
	case ZYDIS_ISA_EXT_SSE3:
	case ZYDIS_ISA_EXT_SSSE3:
	case ZYDIS_ISA_EXT_SSE4:
	case ZYDIS_ISA_EXT_AES:
	case ZYDIS_ISA_EXT_MOVBE:
	case ZYDIS_ISA_EXT_LZCNT:
	case ZYDIS_ISA_EXT_ADOX_ADCX:
	case ZYDIS_ISA_EXT_BMI1:
	case ZYDIS_ISA_EXT_BMI2:
	case ZYDIS_ISA_EXT_AVX:
	case ZYDIS_ISA_EXT_AVX2:
	case ZYDIS_ISA_EXT_FMA:
	case ZYDIS_ISA_EXT_AVX512EVEX:
	case ZYDIS_ISA_EXT_AVX512VEX:
		return !(insn->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED);
	default:
		return false;
	}
}

/* Or -1 for none, and for any but a general one. */
static int number_of(ZydisRegister reg)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

	return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? ZydisRegisterGetId(whole)
								    : -1;
}

static bool has_harmless_operands(struct candidate *it)
{
	bool wanted = ONE_IN(3);

	for (const ZydisDecodedOperand *op = it->operands;
	     op < it->operands + it->insn.operand_count; op++) {
		if (op->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			/* The large ones hold the address of the last x87 instruction. */
			if (op->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN || op->size > 512 ||
			    (it->insn.meta.isa_ext == ZYDIS_ISA_EXT_X87 && op->size > 80))
				return false;
			it->memory = op;
			wanted |= is_favourite(number_of(op->mem.base));
		} else if (op->type == ZYDIS_OPERAND_TYPE_REGISTER) {
			ZydisRegisterClass class = ZydisRegisterGetClass(op->reg.value);

			if (class == ZYDIS_REGCLASS_SEGMENT || class == ZYDIS_REGCLASS_IP ||
			    (number_of(op->reg.value) == SP &&
			     op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
				return false;
			wanted |= is_favourite(number_of(op->reg.value));
		}
	}
	return wanted;
}

static void set_displacement(const struct candidate *it, uint64_t value)
{
	patch(it->start + it->insn.raw.disp.offset, value, it->insn.raw.disp.size / 8);
}

/* Puts moves to its registers before it. */
static void aim_registers(const struct candidate *it, int base, int index, uint64_t target)
{
	unsigned int count = below(8);
	uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];

	for (size_t i = 0; i < it->insn.length; i++)
		bytes[i] = code.bytes[it->start + i];
	code.size = it->start;
	if (index >= 0) {
		emit_set(index, count);
		target -= count * it->memory->mem.scale;
	}
	emit_set(base, target - it->memory->mem.disp.value);
	emit_bytes(bytes, it->insn.length);
}

static bool aim(const struct candidate *it)
{
	const ZydisDecodedOperandMem *mem = &it->memory->mem;
	int base = number_of(mem->base), index = number_of(mem->index);
	uint64_t target = random_data_address();

	if (mem->type == ZYDIS_MEMOP_TYPE_AGEN)
		return true;
	/* A bit's number may lie far from the operand. */
	if (mem->type != ZYDIS_MEMOP_TYPE_MEM || it->insn.address_width == 16 ||
	    (it->insn.meta.category == ZYDIS_CATEGORY_BITBYTE && !it->insn.raw.imm[0].size))
		return false;

	if (ZydisRegisterGetClass(mem->base) == ZYDIS_REGCLASS_IP) {
		set_displacement(it, target - (code.base + code.size));
	} else if (base < 0) {
		set_displacement(it, target);
		return index < 0 &&
		       (target <= INT32_MAX || !code.wide || it->insn.raw.disp.size == 64);
	} else if (base == SP) {
		/* The red zone, where no return address is. */
		set_displacement(it, -128);
		return index < 0 && it->insn.raw.disp.size == 32;
	} else if (base != index) {
		aim_registers(it, base, index, target);
	}
	return base < 0 || base != index;
}

void emit_plain(void)
{
	enum encoding last = __builtin_cpu_supports("avx512vl") ? EVEX : VEX;
	enum encoding encoding = ONE_IN(2) ? ONE_BYTE : 1 + below(last);
	int form = below(3);

	for (size_t start = code.size;; code.size = start) {
		struct candidate it = { .start = start };

		emit_opcode(encoding);
		EMIT(form == 0 ? below(8) << 3 | 5 : below(256) | (form == 1 ? 0xc0 : 0));
		emit_number(random_word(), 8);
		emit_number(random_word(), 8);
		if (!decode(&it) || !is_harmless(&it.insn) || !has_harmless_operands(&it))
			continue;
		code.size = start + it.insn.length;
		if (!it.memory || aim(&it))
			return;
	}
}
