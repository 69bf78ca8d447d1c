// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "base/state.h"
#include "cache/stops.h"

/* Where each stop in a file starts, or 0. */
static uint64_t starts[DSTRACE_MAX_RANGES][STOP_COPIES];

/* On btrfs and overlayfs, /proc and stat() disagree about devices. */
bool stops_is_file(const struct dstrace_log_map *map, const struct pool_stop *stop)
{
	uint64_t device = map->major << 8 | (map->minor & 0xff) | (map->minor & ~0xffU) << 12;

	return !strcmp(map->path, stop->path) ||
	       (map->inode == stop->inode && device == stop->device);
}

void stops_map(const struct dstrace_log_map *map)
{
	for (uint32_t i = 0; i < space.pool->stop_count; i++) {
		const struct pool_stop *stop = &space.pool->stops[i];
		uint64_t within = stop->start - map->offset;
		bool is_new = stop->path[0] && stops_is_file(map, stop) && within < map->length;

		for (size_t copy = 0; copy < STOP_COPIES; copy++) {
			if (starts[i][copy] - map->start < map->length)
				starts[i][copy] = 0;
			if (is_new && !starts[i][copy]) {
				starts[i][copy] = map->start + within;
				is_new = false;
			}
		}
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
			if (starts[i][copy])
				least = MIN(least,
					    distance_to(address, starts[i][copy], stop->size));
		}
	}
	return least;
}
