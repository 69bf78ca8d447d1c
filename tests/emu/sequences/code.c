// SPDX-License-Identifier: GPL-2.0
#include "code.h"

#include <err.h>
#include <string.h>

struct code code;

/* The high halves of two steps of a linear congruential generator. */
uint64_t random_word(void)
{
	uint64_t word = 0;

	for (int i = 0; i < 2; i++) {
		code.seed = code.seed * 6364136223846793005 + 1442695040888963407;
		word = word << 32 | code.seed >> 32;
	}
	return word;
}

unsigned int below(unsigned int limit)
{
	return random_word() % limit;
}

bool is_favourite(int reg)
{
	return reg == CX || (code.wide ? reg == R10 || reg == R11 : reg == DI || reg == DX);
}

int random_register(void)
{
	for (;;) {
		int reg = below(code.wide ? 16 : 8);

		if (reg != SP && (is_favourite(reg) || ONE_IN(4)))
			return reg;
	}
}

uint64_t random_data_address(void)
{
	return code.base + STACK_TOP + 256 + 64 * below(4) + (ONE_IN(8) ? below(64) : 0);
}

void emit_bytes(const void *bytes, size_t size)
{
	if (code.size + size > CODE_SIZE)
		errx(2, "so many pieces do not fit; ask for fewer");
	memcpy(code.bytes + code.size, bytes, size);
	code.size += size;
}

void emit_number(uint64_t number, size_t size)
{
	emit_bytes(&number, size);
}

void patch(size_t at, uint64_t number, size_t size)
{
	memcpy(code.bytes + at, &number, size);
}

void emit_rex(int reg, int index, int base)
{
	if (code.wide)
		EMIT(0x48 | reg / 8 << 2 | index / 8 << 1 | base / 8);
}

void emit_set(int reg, uint64_t value)
{
	emit_rex(0, 0, reg);
	EMIT(0xb8 | reg % 8);
	emit_number(value, word_size());
}

void emit_operand(int reg, uint64_t address, size_t rest)
{
	EMIT(reg % 8 << 3 | 5);
	emit_number(code.wide ? address - (code.base + code.size + 4 + rest) : address, 4);
}
