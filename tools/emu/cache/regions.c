// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cache/regions.h"
#include "cache/zones.h"

#define REGIONS (&zones[ZONE_REGIONS])

static struct region *end_of_all(void)
{
	return (struct region *)REGIONS->next;
}

static struct region *search(uint64_t address)
{
	struct region *low = (struct region *)REGIONS->base, *high = end_of_all();

	while (low < high) {
		struct region *middle = low + (high - low) / 2;

		if (middle->end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct region *region_after(uint64_t address)
{
	struct region *region = search(address);

	return region < end_of_all() ? region : NULL;
}

/* Moves @from and all after it to @to. */
static void shift(struct region *to, const struct region *from)
{
	size_t size = (end_of_all() - from) * sizeof(*from);

	REGIONS->next = (uint8_t *)memmove(to, from, size) + size;
}

static void split(uint64_t address)
{
	struct region *region = region_after(address);

	if (!region || region->start >= address)
		return;
	shift(region + 1, region);
	region[0].end = region[1].start = address;
}

bool regions_split(uint64_t start, uint64_t end)
{
	if (!zone_has_room(REGIONS, 3 * sizeof(struct region)))
		return false;
	split(start);
	split(end);
	return true;
}

bool regions_set(uint64_t start, uint64_t end, unsigned int traits)
{
	struct region *first;

	if (!regions_split(start, end))
		return false;
	first = search(start);
	shift(first + (traits != 0), search(end));
	if (traits)
		*first = (struct region){ .start = start, .end = end, .traits = traits };
	return true;
}
