// SPDX-License-Identifier: GPL-2.0
/* Emulates PTWRITE. QEMU stops decoding it at the ModRM byte, so the operand is decoded here. */
#include "ptwrite.h"

#include "guest.h"
#include "vcpu.h"

#define REX_B BIT(0)
#define REX_X BIT(1)
#define REX_W BIT(3)

#define PREFIX_FS	    0x64
#define PREFIX_GS	    0x65
#define PREFIX_ADDRESS_SIZE 0x67
#define OPCODE_AND_MODRM    3

#define MOD_REGISTER 3
#define RM_SIB	     4
#define RM_NO_BASE   5

struct decoder {
	struct vcpu *cpu;
	u64 next;
	bool failed;
	u8 rex;
	bool in_32_bit_code, short_address;
	u64 segment_base;
};

/* Takes @size bytes of code as a signed number. */
static int64_t fetch(struct decoder *decoder, unsigned int size)
{
	u64 value = 0;

	decoder->failed |= !guest_peek(decoder->cpu, decoder->next, &value, size);
	decoder->next += size;
	return (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size);
}

/* @number is three bits of the instruction, which @rex_bit extends. */
static u64 read_register(const struct decoder *decoder, unsigned int number, u8 rex_bit)
{
	number = (number & 7) + (decoder->rex & rex_bit ? 8 : 0);
	return guest_register(decoder->cpu, guest_encoded_register(number));
}

static void read_prefixes(struct decoder *decoder, unsigned int count)
{
	while (count--) {
		u8 prefix = fetch(decoder, 1);

		decoder->rex = prefix >> 4 == 4 ? prefix : 0;
		decoder->short_address |= prefix == PREFIX_ADDRESS_SIZE;
		if (prefix == PREFIX_FS || prefix == PREFIX_GS)
			decoder->segment_base = guest_register(
				decoder->cpu, prefix == PREFIX_FS ? REG_FS_BASE : REG_GS_BASE);
	}
}

static u64 operand_address(struct decoder *decoder, u8 modrm)
{
	unsigned int mod = modrm >> 6, base = modrm & 7;
	bool has_sib = base == RM_SIB;
	u64 address = 0;

	if (has_sib) {
		u8 sib = fetch(decoder, 1);

		base = sib & 7;
		if ((sib >> 3 & 7) != RM_SIB || decoder->rex & REX_X)
			address = read_register(decoder, sib >> 3, REX_X) << (sib >> 6);
	}
	if (!mod && base == RM_NO_BASE) {
		address += fetch(decoder, 4);
		if (!has_sib && !decoder->in_32_bit_code)
			address += decoder->next;
	} else {
		address += read_register(decoder, base, REX_B);
		if (mod)
			address += fetch(decoder, mod == 1 ? 1 : 4);
	}
	if (decoder->short_address || decoder->in_32_bit_code)
		address = (u32)address;
	return decoder->segment_base + address;
}

u64 ptwrite_execute(struct vcpu *cpu, struct insn insn)
{
	struct decoder decoder = {
		.cpu = cpu,
		.next = insn.address,
		.in_32_bit_code = is_32_bit_selector(guest_register(cpu, REG_CS)),
	};
	unsigned int size;
	u64 payload = 0;
	u8 modrm;

	read_prefixes(&decoder, insn.size - OPCODE_AND_MODRM);
	modrm = fetch(&decoder, OPCODE_AND_MODRM) >> 16;
	size = decoder.rex & REX_W ? 8 : 4;

	if (modrm >> 6 == MOD_REGISTER)
		payload = read_register(&decoder, modrm, REX_B);
	else if (!guest_peek(cpu, operand_address(&decoder, modrm), &payload, size))
		return 0;
	if (decoder.failed)
		return 0;
	if (cpu->jobs & JOB_PT)
		pt_ptwrite(cpu, insn.address, payload, size);
	return decoder.next;
}
