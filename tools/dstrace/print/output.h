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

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define OUTPUT_SIZE (256 << 10)

struct output {
	int fd;
	int failure;	       /* an errno */
	bool threaded;	       /* another thread may write it, until the next flush */
	struct scribe *scribe; /* that thread, or NULL */
	size_t used;
	char buffer[OUTPUT_SIZE];
};

/* Returns when all has been written. */
void output_flush(struct output *out);

/* For output_reserve(). */
void output_make_room(struct output *out);

/* Flushes. False, after a message, if anything could not be written, except to a closed pipe. */
bool output_finish(struct output *out);

/* Room for up to OUTPUT_SIZE bytes, of which output_commit() takes those before @end. */
static inline char *output_reserve(struct output *out, size_t size)
{
	if (size > OUTPUT_SIZE - out->used)
		output_make_room(out);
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

/* Writes all 16 digits. */
static inline void hex_digits(char *to, uint64_t value)
{
#ifdef __SSE2__
	const __m128i bytes = _mm_set_epi64x(0, (int64_t)__builtin_bswap64(value));
	const __m128i nibbles = _mm_and_si128(_mm_unpacklo_epi8(_mm_srli_epi16(bytes, 4), bytes),
					      _mm_set1_epi8(15));
	const __m128i letters = _mm_and_si128(_mm_cmpgt_epi8(nibbles, _mm_set1_epi8(9)),
					      _mm_set1_epi8('a' - '0' - 10));

	_mm_storeu_si128((__m128i *)to,
			 _mm_add_epi8(_mm_add_epi8(nibbles, _mm_set1_epi8('0')), letters));
#else
	for (int i = 0; i < 16; i++, value <<= 4)
		to[i] = "0123456789abcdef"[value >> 60];
#endif
}

/* Writes "0x" and the digits, and returns their end. */
static inline char *put_hex(char *to, uint64_t value)
{
	unsigned int zeros = __builtin_clzll(value | 1) / 4U;

	to = put_literal(to, "0x");
	hex_digits(to, value << 4 * zeros);
	return to + 16 - zeros;
}

#define DECIMAL_ROOM 20

/* Writes at least @least digits, with zeros in front, and returns their end. */
static inline char *put_decimal(char *to, uint64_t value, size_t least)
{
	char digits[DECIMAL_ROOM];
	size_t count = 0;

	for (; value || count < least; value /= 10)
		digits[DECIMAL_ROOM - ++count] = (char)('0' + value % 10);
	return mempcpy(to, digits + DECIMAL_ROOM - count, count);
}

#endif
