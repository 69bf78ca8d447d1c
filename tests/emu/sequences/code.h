/* SPDX-License-Identifier: GPL-2.0 */
/* The random code while it is made, and the few instructions that set the stage for the rest. */
#ifndef SEQUENCES_CODE_H
#define SEQUENCES_CODE_H

#include <stdbool.h>
#include <stddef.h>

#include "board.h"

struct code {
	bool wide; /* 64-bit */
	uint64_t base;
	uint64_t seed;
	size_t size;
	uint8_t bytes[CODE_SIZE];
};

extern struct code code;

uint64_t random_word(void);
unsigned int below(unsigned int limit);
#define ONE_IN(n) (!below(n))
#define ONE_OF(...) \
	((const int[]){ __VA_ARGS__ }[below(sizeof((int[]){ __VA_ARGS__ }) / sizeof(int))])

/* Those that a translator is likely to borrow. */
bool is_favourite(int reg);
/* Never the stack pointer. */
int random_register(void);
/* Of an operand of up to 64 bytes, above the stack. */
uint64_t random_data_address(void);

void emit_bytes(const void *bytes, size_t size);
#define EMIT(...) emit_bytes((uint8_t[]){ __VA_ARGS__ }, sizeof((uint8_t[]){ __VA_ARGS__ }))
void emit_number(uint64_t number, size_t size);
void patch(size_t at, uint64_t number, size_t size);

static inline size_t word_size(void)
{
	return code.wide ? 8 : 4;
}

/* In 64-bit code, the prefix for an operand of a word and these registers. */
void emit_rex(int reg, int index, int base);
/* MOV, whose last word is @value. */
void emit_set(int reg, uint64_t value);
/* A ModRM byte for @address, relative in 64-bit code. The instruction has @rest more bytes. */
void emit_operand(int reg, uint64_t address, size_t rest);

/* plain.c: any instruction that is no branch, leaves the stack pointer and always acts alike. */
void emit_plain(void);

/* pieces.c: @starts gets the address of each. With @calls_kernel, each begins with a system call.
 */
void emit_pieces(uint64_t *starts, unsigned int count, bool calls_kernel);

#endif
