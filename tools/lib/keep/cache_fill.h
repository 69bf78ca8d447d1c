/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Adding entries to the cache, within its limit. */
#ifndef DSTRACE_KEEP_CACHE_FILL_H
#define DSTRACE_KEEP_CACHE_FILL_H

#include "store/cache.h"

struct kept_file {
	struct part part;
	int root; /* of the process that mapped it */
	const char *path;
	struct file_id id;
};

struct cache_filler {
	struct cache cache;
	bool opened;
	bool measured; /* and so @bytes is set */
	uint64_t bytes;
	uint64_t limit;
	struct timespec started;      /* entries that were used since are not pruned */
	struct dstrace_error problem; /* the first */
};

void cache_filler_init(struct cache_filler *filler);

/* Whether cache_fill() would have nothing to do. This is quick. */
bool cache_is_filled(struct cache_filler *filler, const struct kept_file *file);

void cache_fill(struct cache_filler *filler, const struct kept_file *file);

void cache_filler_end(struct cache_filler *filler);

#endif
