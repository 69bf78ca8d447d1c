// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/param.h>

#include "base/thread.h"
#include "cache/zones.h"

#define MIB	  (1UL << 20)
#define HUGE_PAGE (2 * MIB)
/* Between the heap of a program at a fixed address, and that of a PIE. */
#define LOW_ADDRESS  0x38000000UL
#define ONE_FRAGMENT (32 << 10)

struct zone zones[ZONE_COUNT] = {
	[ZONE_TABLE] = { .most = TABLE_SIZE },
	[ZONE_CODE] = { .most = 96 * MIB, .executable = true },
	[ZONE_COLD] = { .most = 24 * MIB, .executable = true },
	[ZONE_LITERALS] = { .most = 4 * MIB },
	[ZONE_POINTS] = { .most = 128 * MIB },
	[ZONE_EXITS] = { .most = 48 * MIB },
	[ZONE_FRAGMENTS] = { .most = 24 * MIB },
	[ZONE_BUCKETS] = { .most = 4 * MIB },
	[ZONE_PAGES] = { .most = 4 * MIB },
	[ZONE_COPIES] = { .most = 128 * MIB },
	[ZONE_REGIONS] = { .most = 4 * MIB },
};

/* The kernel finds a place if @hint is taken. It stays free unless the program maps a great deal.
 */
static void place(enum zone_name first, enum zone_name end, uint64_t hint, int flags)
{
	size_t size = HUGE_PAGE;
	long found;

	for (enum zone_name name = first; name < end; name++)
		size += roundup(zones[name].most, HUGE_PAGE);
	found = sys(mmap, hint, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1);
	if (!failed(found)) {
		sys(munmap, found, size);
		hint = roundup(found, HUGE_PAGE);
	}
	for (enum zone_name name = first; name < end; name++) {
		zones[name].base = zones[name].next = (uint8_t *)hint;
		hint += roundup(zones[name].most, HUGE_PAGE);
	}
}

void zones_place(void)
{
	if (!space.wide)
		place(0, ZONE_POINTS, LOW_ADDRESS, MAP_32BIT);
	place(space.wide ? 0 : ZONE_POINTS, ZONE_COUNT, space.image + ZONES_DISTANCE, 0);
}

bool zones_have_room(void)
{
	for (enum zone_name name = ZONE_CODE; name < ZONE_REGIONS; name++) {
		if (!zone_has_room(&zones[name], ONE_FRAGMENT))
			return false;
	}
	return true;
}

static bool overlaps(uint64_t start, uint64_t end, const void *memory, size_t size)
{
	return size && start < (uintptr_t)memory + size && end > (uintptr_t)memory;
}

bool overlaps_ours(uint64_t start, uint64_t end)
{
	if (overlaps(start, end, (void *)space.image, space.image_size) ||
	    overlaps(start, end, space.pool, pool_size(space.pool)))
		return true;
	for (enum zone_name name = 0; name < ZONE_COUNT; name++) {
		if (overlaps(start, end, zones[name].base, zones[name].mapped))
			return true;
	}
	if (space.wide && !overlaps(start, end, (void *)space.image, POOL_DISTANCE))
		return false;
	for_each_thread(thread) {
		if (overlaps(start, end, thread_memory(thread), THREAD_SIZE) ||
		    overlaps(start, end, thread->process, sizeof(*thread->process)) ||
		    (!space.wide &&
		     overlaps(start, end, thread->low - PAGE - POOL_STEP, POOL_STEP + 2 * PAGE)))
			return true;
	}
	return false;
}
