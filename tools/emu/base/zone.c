// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/param.h>

#include "base/state.h"
#include "base/zone.h"

#define GROWTH (2UL << 20)
/* Pages cost much less in batches than with a fault each. */
#define SMALLEST_BATCH (4 * PAGE)
#define LARGEST_BATCH  (64 * PAGE)

/* Our memory comes on top of the program's limits; see cache/footprint.h. */
static void raise_limits(size_t size)
{
	for (enum own_limit_kind kind = 0; kind < LIMIT_KINDS; kind++) {
		struct own_limit limit;

		if (sys(prlimit64, 0, limit_resource(kind), NULL, &limit))
			continue;
		limit.soft += MIN(page_up(size), limit.hard - limit.soft);
		sys(prlimit64, 0, limit_resource(kind), &limit, NULL);
	}
}

void *map_own(uint64_t address, size_t size, int protection, int flags)
{
	long memory;

	if (space.limited)
		raise_limits(size);
	memory = sys(mmap, address, size, protection,
		     flags | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
	if (failed(memory))
		return NULL;
	if (space.locks_future)
		sys(munlock, memory, size);
	sys(madvise, memory, size, MADV_DONTDUMP);
	return (void *)memory;
}

static bool grow(struct zone *zone, size_t needed)
{
	size_t growth;
	uint8_t *end = zone->base + zone->mapped;

	if (needed > zone->most)
		return false;
	growth = MIN(roundup(needed - zone->mapped, GROWTH), zone->most - zone->mapped);
	if (map_own((uint64_t)end, growth,
		    PROT_READ | PROT_WRITE | (zone->executable ? PROT_EXEC : 0),
		    MAP_FIXED_NOREPLACE) != end)
		return false;
	zone->mapped += growth;
	return true;
}

bool zone_has_room(struct zone *zone, size_t size)
{
	size_t used = zone_used(zone), batch;

	if (used + size > zone->mapped && !grow(zone, used + size))
		return false;
	if (used > MAX(zone->warm, PAGE)) {
		batch = MIN(MAX(used / 8, SMALLEST_BATCH), LARGEST_BATCH);
		zone->warm = MIN(page_up(used + batch), zone->mapped);
		sys(madvise, zone->base + page_up(used), zone->warm - page_up(used),
		    MADV_POPULATE_WRITE);
	}
	return true;
}

void zone_empty(struct zone *zone)
{
	if (zone->mapped)
		sys(munmap, zone->base, zone->mapped);
	zone->next = zone->base;
	zone->mapped = zone->warm = 0;
}
