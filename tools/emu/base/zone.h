/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that grows upwards from a fixed address, and takes no address space before it is used. */
#ifndef DSTRACE_EMU_BASE_ZONE_H
#define DSTRACE_EMU_BASE_ZONE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct zone {
	uint8_t *base;
	uint8_t *next; /* the first free byte */
	size_t mapped;
	size_t warm; /* bytes that have their pages */
	size_t most;
	bool executable;
};

/* Makes sure of so many more bytes, which are zeros. False if it is full, or memory is. */
bool zone_has_room(struct zone *zone, size_t size);
/* Gives the memory back. */
void zone_empty(struct zone *zone);

static inline void *zone_take(struct zone *zone, size_t size)
{
	zone->next += size;
	return zone->next - size;
}

static inline size_t zone_used(const struct zone *zone)
{
	return zone->next - zone->base;
}

static inline bool zone_holds(const struct zone *zone, uint64_t address)
{
	return address - (uint64_t)zone->base < zone->mapped;
}

/* Private memory of ours, which no core dump has. NULL on failure. */
void *map_own(uint64_t address, size_t size, int protection, int flags);

#endif
