/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fast buffered output, for hundreds of millions of lines. The first failure is kept
 * in @failure and later output is dropped, so callers need only look at it now and then.
 */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define OUTPUT_SIZE (256 << 10)

struct output {
	int fd;
	int failure; /* an errno */
	size_t used;
	char buffer[OUTPUT_SIZE];
};

void output_flush(struct output *out);

/* Flushes. False, after a message, if anything could not be written, except to a closed pipe. */
bool output_finish(struct output *out);

/* Room for up to OUTPUT_SIZE bytes, of which output_commit() takes those before @end. */
static inline char *output_reserve(struct output *out, size_t size)
{
	if (size > OUTPUT_SIZE - out->used)
		output_flush(out);
	return out->buffer + out->used;
}

static inline void output_commit(struct output *out, const char *end)
{
	out->used = end - out->buffer;
}

/* Too slow for a line of every branch. The result is cut at 16 KiB. */
void output_printf(struct output *out, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#define put_literal(to, text) ((char *)mempcpy(to, text, sizeof(text) - 1))

/* What put_hex() may write, whatever the value. */
#define HEX_ROOM 18

/* Spreads 8 nibbles over 8 bytes and makes digits of them all at once. */
static inline uint64_t hex_digits(uint32_t value)
{
	const uint64_t each = 0x0101010101010101;
	uint64_t x = value;

	x = (x | x << 16) & 0x0000ffff0000ffff;
	x = (x | x << 8) & 0x00ff00ff00ff00ff;
	x = (x | x << 4) & 0x0f * each;
	x += '0' * each + ((x + 6 * each) >> 4 & each) * ('a' - '0' - 10);
	return __builtin_bswap64(x);
}

/* Writes "0x" and the digits, and returns their end. */
static inline char *put_hex(char *to, uint64_t value)
{
	int zeros = __builtin_clzll(value | 1) / 4;
	uint64_t high, low;

	value <<= 4 * zeros;
	high = hex_digits(value >> 32);
	low = hex_digits(value);
	to = put_literal(to, "0x");
	memcpy(to, &high, sizeof(high));
	memcpy(to + sizeof(high), &low, sizeof(low));
	return to + 16 - zeros;
}

#endif
