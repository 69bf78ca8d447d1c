// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/sysmacros.h>

#include "guest_process.h"
#include "stop_ranges.h"

/* As many as glibc has namespaces to load one file into. */
#define COPIES 16

/* Where each stop in a file starts, or 0. There is no lock, which a fork could leave held. */
static uint64_t starts[DSTRACE_MAX_RANGES][COPIES];

/* On btrfs and overlayfs, /proc and stat() disagree about devices. */
static bool maps_file(const struct dstrace_log_map *map, const char *path,
		      const struct pool_stop *stop)
{
	return !strcmp(path, stop->path) ||
	       (map->inode == stop->inode && makedev(map->major, map->minor) == stop->device);
}

static void place_stop(uint64_t *copies, const struct dstrace_log_map *map, uint64_t start)
{
	bool placed = !start;

	for (size_t i = 0; i < COPIES; i++) {
		uint64_t old = shared_load(&copies[i]);

		if (old && old == start)
			placed = true;
		else if (old - map->start < map->length)
			shared_store(&copies[i], 0);
	}
	for (size_t i = 0; i < COPIES && !placed; i++)
		placed = __sync_bool_compare_and_swap(&copies[i], 0, start);
}

void stops_map(const struct dstrace_log_map *map, const char *path)
{
	for (uint32_t i = 0; i < process.pool->stop_count; i++) {
		const struct pool_stop *stop = &process.pool->stops[i];
		uint64_t within = stop->start - map->offset;

		if (stop->path[0])
			place_stop(starts[i], map,
				   maps_file(map, path, stop) && within < map->length
					   ? map->start + within
					   : 0);
	}
}

bool stops_hold(uint64_t address)
{
	for (uint32_t i = 0; i < process.pool->stop_count; i++) {
		const struct pool_stop *stop = &process.pool->stops[i];

		if (!stop->path[0] && address - stop->start < stop->size)
			return true;
		for (size_t copy = 0; copy < COPIES; copy++) {
			uint64_t start = shared_load(&starts[i][copy]);

			if (start && address - start < stop->size)
				return true;
		}
	}
	return false;
}
