/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A spot is an address at which a stop or a place of some file has been mapped. A program may put
 * a copy of its text there, for the sake of huge pages. So a spot outlasts the mapping, and counts
 * from then on while the memory has the file's bytes.
 */
#ifndef DSTRACE_EMU_CACHE_SPOTS_H
#define DSTRACE_EMU_CACHE_SPOTS_H

#include <linux/dstrace.h>

#include "emu/pool.h"

struct spot {
	uint64_t address; /* or 0 */
	bool is_displaced;
};

/* For each mapping of code, and each range that has gone. Only another file ends a spot. */
void spot_cover(struct spot *spot, const struct dstrace_log_map *map);

bool spot_counts(const struct spot *spot, const struct pool_code *code);

#endif
