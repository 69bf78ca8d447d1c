// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "decode/block_pool.h"

#define SLOTS (2 * BLOCK_POOL_ROOM)

struct pooled {
	struct block block;
	const struct dstrace_space *space;
	unsigned int bits;
};

struct block_pool {
	atomic_uint slots[SLOTS]; /* 0 if free, or 1 more than the index of a complete entry */
	atomic_uint count;	  /* threads that race may take it a little past the room */
	struct pooled entries[BLOCK_POOL_ROOM];
};

static size_t home(const struct dstrace_space *space, uint64_t address)
{
	return hash_number(address + (uintptr_t)space) % SLOTS;
}

struct block_pool *block_pool_open(void)
{
	struct block_pool *pool = malloc(sizeof(*pool));

	/* As slots_alloc() does, but for the entries, which are written first. */
	if (pool)
		explicit_bzero(pool, offsetof(struct block_pool, entries));
	return pool;
}

const struct block *block_pool_find(const struct block_pool *pool,
				    const struct dstrace_space *space, uint64_t address,
				    unsigned int bits)
{
	for (size_t i = home(space, address);; i = (i + 1) % SLOTS) {
		unsigned int number = atomic_load(&pool->slots[i]);
		const struct pooled *entry;

		if (!number)
			return NULL;
		entry = &pool->entries[number - 1];
		if (entry->block.start == address && entry->space == space && entry->bits == bits)
			return &entry->block;
	}
}

/* Two threads may add the same block, which only wastes an entry. */
void block_pool_add(struct block_pool *pool, const struct dstrace_space *space,
		    const struct block *block, unsigned int bits)
{
	unsigned int index;

	if (block->transient || atomic_load(&pool->count) >= BLOCK_POOL_ROOM)
		return;
	index = atomic_fetch_add(&pool->count, 1);
	if (index >= BLOCK_POOL_ROOM)
		return;
	pool->entries[index] = (struct pooled){ *block, space, bits };
	for (size_t i = home(space, block->start);; i = (i + 1) % SLOTS) {
		unsigned int none = 0;

		if (atomic_compare_exchange_strong(&pool->slots[i], &none, index + 1))
			return;
	}
}
