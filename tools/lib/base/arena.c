// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

/* The fuzzers make it 0, which shows the bounds of each object to their sanitizer. */
#ifndef ARENA_BLOCK_SIZE
#define ARENA_BLOCK_SIZE (64 << 10)
#endif

struct arena_block {
	struct arena_block *older;
	char bytes[] __attribute__((aligned(8)));
};

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	if (!arena->block || size > arena->left) {
		size_t room = size > ARENA_BLOCK_SIZE ? size : ARENA_BLOCK_SIZE;
		struct arena_block *block = calloc(1, sizeof(*block) + room);

		if (!block)
			return NULL;
		block->older = arena->block;
		arena->block = block;
		arena->left = room;
	}
	arena->left -= size;
	return arena->block->bytes + arena->left;
}

char *arena_string(struct arena *arena, const char *text, size_t most)
{
	size_t length = strnlen(text, most);
	char *copy = arena_alloc(arena, length + 1);

	return copy ? memcpy(copy, text, length) : NULL;
}

void arena_free(struct arena *arena)
{
	while (arena->block) {
		struct arena_block *older = arena->block->older;

		free(arena->block);
		arena->block = older;
	}
}
