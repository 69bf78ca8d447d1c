// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "base/libc.h"
#include "base/offer.h"
#include "base/sys.h"

/* A recorder that has been stopped must not hold the program up. */
#define PATIENCE_NS 2000000000ULL

/* A file's times move in ticks, so just after a change another may leave them alone. */
#define SETTLING_S 2

/* Tells this file, as it is now, from all others. 0 if nothing does. */
static uint64_t key_of(const struct dstrace_log_map *map)
{
	struct timespec now;
	struct stat file;
	uint64_t key = 0;

	if (failed(sys(newfstatat, AT_FDCWD, map->path, &file)) || file.st_ino != map->inode ||
	    clock_gettime(CLOCK_REALTIME, &now) || now.tv_sec - file.st_ctim.tv_sec < SETTLING_S)
		return 0;
	const uint64_t parts[] = { map->major, map->minor, map->inode, file.st_ctim.tv_sec,
				   file.st_ctim.tv_nsec };

	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++) {
		key = (key ^ parts[i]) * 0x9e3779b97f4a7c15;
		key ^= key >> 32;
	}
	return key;
}

static bool hand_over(struct emu_tracer *tracer, const struct dstrace_log_map *map)
{
	struct file_offer *offer = &tracer->offer;

	/* The recorder may still be reading an offer that we gave up on. */
	if (strlen(map->path) >= sizeof(offer->path) || shared_load(&offer->waiting))
		return false;
	offer->major = map->major;
	offer->minor = map->minor;
	offer->inode = map->inode;
	offer->time = now_ns();
	offer->has_writer = false;
	put_text(offer->path, map->path);
	shared_store(&offer->waiting, true);
	shared_store(&space.pool->has_questions, true);
	pool_call_recorder(space.pool);
	while (shared_load(&offer->waiting) && pool_is_read(space.pool) &&
	       now_ns() - offer->time < PATIENCE_NS)
		shared_wait(&offer->waiting, true, LIVENESS_PERIOD_US);
	return !shared_load(&offer->waiting);
}

bool offer_file(struct emu_tracer *tracer, const struct dstrace_log_map *map)
{
	uint64_t key, *known;

	if (map->path[0] != '/')
		return false;
	key = key_of(map);
	known = &space.pool->known_files[key % POOL_KNOWN_FILES];
	if (key && shared_load(known) == key)
		return false;
	if (!hand_over(tracer, map)) {
		shared_store(&space.pool->dropped_time, now_ns());
		return false;
	}
	if (key && !tracer->offer.has_writer)
		shared_store(known, key);
	return tracer->offer.has_writer;
}
