// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "base/state.h"
#include "cache/spots.h"
#include "cache/stops.h"

/* Where each stop in a file starts. */
static struct spot starts[DSTRACE_MAX_RANGES][STOP_COPIES];

/* On btrfs and overlayfs, /proc and stat() disagree about devices. */
bool stops_is_file(const struct dstrace_log_map *map, const struct pool_stop *stop)
{
	uint64_t device = map->major << 8 | (map->minor & 0xff) | (map->minor & ~0xffU) << 12;

	return !strcmp(map->path, stop->path) ||
	       (map->inode == stop->inode && device == stop->device);
}

/* A displaced spot gives way only if none is free. NULL if there is no room. */
static struct spot *find_room(struct spot spots[STOP_COPIES])
{
	struct spot *displaced = NULL;

	for (struct spot *spot = spots; spot < spots + STOP_COPIES; spot++) {
		if (!spot->address)
			return spot;
		if (spot->is_displaced)
			displaced = spot;
	}
	return displaced;
}

void stops_map(const struct dstrace_log_map *map)
{
	for (uint32_t i = 0; i < space.pool->stop_count; i++) {
		const struct pool_stop *stop = &space.pool->stops[i];
		uint64_t within = stop->start - map->offset;
		bool is_new = stop->path[0] && stops_is_file(map, stop) && within < map->length;
		struct spot *room;

		for (size_t copy = 0; copy < STOP_COPIES; copy++)
			spot_cover(&starts[i][copy], map);
		room = is_new ? find_room(starts[i]) : NULL;
		if (room)
			*room = (struct spot){ .address = map->start + within };
	}
}

static uint64_t distance_to(uint64_t address, uint64_t start, uint64_t size)
{
	return address - start < size ? 0 : start - address;
}

uint64_t stops_distance(uint64_t address)
{
	uint64_t least = UINT64_MAX;

	for (uint32_t i = 0; i < space.pool->stop_count; i++) {
		const struct pool_stop *stop = &space.pool->stops[i];

		if (!stop->path[0])
			least = MIN(least, distance_to(address, stop->start, stop->size));
		for (size_t copy = 0; copy < STOP_COPIES; copy++) {
			const struct spot *spot = &starts[i][copy];
			uint64_t distance = distance_to(address, spot->address, stop->size);

			/* No block is longer than a page. */
			if (distance < PAGE && spot_counts(spot, &stop->code))
				least = MIN(least, distance);
		}
	}
	return least;
}
