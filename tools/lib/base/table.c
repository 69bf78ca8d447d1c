// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "base/table.h"

void *slots_alloc(size_t count, size_t size)
{
	void *slots = reallocarray(NULL, count, size);

	/* The compiler would turn a memset() into a calloc(). */
	if (slots)
		explicit_bzero(slots, count * size);
	return slots;
}

static size_t home_of(const struct table *table, uint64_t key)
{
	return hash_number(key) & (table->room - 1);
}

/* The slot that has @key, or the free one where it belongs. */
static struct table_slot *probe(const struct table *table, uint64_t key)
{
	size_t i = home_of(table, key);

	while (table->slots[i].value && table->slots[i].key != key)
		i = (i + 1) & (table->room - 1);
	return &table->slots[i];
}

static bool grow(struct table *table)
{
	struct table larger = { .room = table->room ? 2 * table->room : 16, .count = table->count };

	larger.slots = slots_alloc(larger.room, sizeof(*larger.slots));
	if (!larger.slots)
		return false;
	for (size_t i = 0; i < table->room; i++) {
		if (table->slots[i].value)
			*probe(&larger, table->slots[i].key) = table->slots[i];
	}
	free(table->slots);
	*table = larger;
	return true;
}

void *table_get(const struct table *table, uint64_t key)
{
	return table->count ? probe(table, key)->value : NULL;
}

bool table_put(struct table *table, uint64_t key, void *value)
{
	struct table_slot *slot;

	if (2 * table->count >= table->room && !grow(table))
		return false;
	slot = probe(table, key);
	table->count += !slot->value;
	*slot = (struct table_slot){ key, value };
	return true;
}

void *table_take(struct table *table, uint64_t key)
{
	void *value = table_get(table, key);
	size_t mask = table->room - 1, hole;

	if (!value)
		return NULL;
	/* Pull back each entry that probing would no longer reach across the hole. */
	hole = probe(table, key) - table->slots;
	for (size_t i = (hole + 1) & mask; table->slots[i].value; i = (i + 1) & mask) {
		if (((i - home_of(table, table->slots[i].key)) & mask) >= ((i - hole) & mask)) {
			table->slots[hole] = table->slots[i];
			hole = i;
		}
	}
	table->slots[hole].value = NULL;
	table->count--;
	return value;
}
