// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/mman.h>

#include "base/guest.h"
#include "cache/maps.h"
#include "cache/spots.h"

void spot_cover(struct spot *spot, const struct dstrace_log_map *map)
{
	if (spot->address - map->start >= map->length)
		return;
	spot->is_displaced = true;
	/* A memfd, or a file of hugetlbfs, is deleted or shared. */
	if (map->inode && map->flags != MAP_SHARED && !map_is_deleted(map))
		spot->address = 0;
}

bool spot_counts(const struct spot *spot, const struct pool_code *code)
{
	uint8_t bytes[sizeof(code->bytes)];

	if (!spot->address || !spot->is_displaced)
		return spot->address;
	return code->size && guest_read(bytes, spot->address, code->size) &&
	       !memcmp(bytes, code->bytes, code->size);
}
