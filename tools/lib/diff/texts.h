/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Which lines of two versions of a text are the same, wherever an edit has moved them. */
#ifndef DSTRACE_DIFF_TEXTS_H
#define DSTRACE_DIFF_TEXTS_H

#include "base/array.h"
#include "base/table.h"

struct text_line {
	uint64_t hash;	/* of all but white space */
	size_t partner; /* its number in the other text, or 0 */
	bool is_brace;	/* it has nothing but braces */
};

/* Line 1 is at index 1, and an empty line stands before the first and after the last. */
typedef ARRAY(struct text_line) text_t;

static inline uint64_t hash_more(uint64_t hash, uint64_t more)
{
	return hash_number(hash * 31 + more + 1);
}

uint64_t hash_string(const char *text);

/* These two fail only for lack of memory. @lines starts as all zeros. */
bool text_split(text_t *lines, const char *text, size_t size);
bool texts_match(text_t texts[2]);

#endif
