/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* An arena: memory for many small objects that are freed together. */
#ifndef DSTRACE_BASE_ARENA_H
#define DSTRACE_BASE_ARENA_H

#include <stddef.h>

/* It starts as all zeros. */
struct arena {
	struct arena_block *block;
	size_t left;
};

/* These return NULL if there is no memory. What they return is zeroed, or ends with a NUL. */
void *arena_alloc(struct arena *arena, size_t size);
char *arena_string(struct arena *arena, const char *text, size_t most);

void arena_free(struct arena *arena);

#endif
