// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/param.h>

#include "base/sys.h"
#include "base/zone.h"

/* Short programs stay with small pages, which cost less to clear and to fork. */
#define FIRST_GROWTH (2UL << 20)

void *map_own(uint64_t address, size_t size, int protection, int flags)
{
	long memory = sys(mmap, address, size, protection,
			  flags | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

	if (failed(memory))
		return NULL;
	sys(madvise, memory, size, MADV_DONTDUMP);
	return (void *)memory;
}

bool zone_has_room(struct zone *zone, size_t size)
{
	size_t needed = zone_used(zone) + size, growth;
	uint8_t *end = zone->base + zone->mapped;

	if (needed <= zone->mapped)
		return true;
	if (needed > zone->most)
		return false;
	growth = MIN(roundup(needed - zone->mapped, FIRST_GROWTH), zone->most - zone->mapped);
	if (map_own((uint64_t)end, growth,
		    PROT_READ | PROT_WRITE | (zone->executable ? PROT_EXEC : 0),
		    MAP_FIXED_NOREPLACE) != end)
		return false;
	if (zone->mapped)
		sys(madvise, end, growth, MADV_HUGEPAGE);
	zone->mapped += growth;
	return true;
}

void zone_empty(struct zone *zone)
{
	if (zone->mapped)
		sys(munmap, zone->base, zone->mapped);
	zone->next = zone->base;
	zone->mapped = 0;
}
