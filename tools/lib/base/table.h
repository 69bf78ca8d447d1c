/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A hash table from numbers to pointers. */
#ifndef DSTRACE_BASE_TABLE_H
#define DSTRACE_BASE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * As calloc(), for slots that are read before they are written. A fresh page would then fault
 * twice, and the second time interrupt each other core that runs one of our threads.
 */
void *slots_alloc(size_t count, size_t size);

struct table_slot {
	uint64_t key;
	void *value; /* NULL in a free slot */
};

/* It starts as all zeros, and ends with free(slots). */
struct table {
	struct table_slot *slots;
	size_t room; /* 0 or a power of two */
	size_t count;
};

static inline uint64_t hash_number(uint64_t key)
{
	key = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
	key = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
	return key ^ key >> 32;
}

void *table_get(const struct table *table, uint64_t key);

/* Adds or replaces. False if there is no memory. */
bool table_put(struct table *table, uint64_t key, void *value);

/* Removes @key and returns its value, or NULL. */
void *table_take(struct table *table, uint64_t key);

#endif
