/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Measuring the cache, and removing its entries. */
#ifndef DSTRACE_STORE_CACHE_PRUNE_H
#define DSTRACE_STORE_CACHE_PRUNE_H

#include "store/cache.h"

/*
 * Removes the entries that are longest unused, until at most @most bytes are left; or nothing, if
 * that would take one that was used from @spared on. Sets @left to the bytes that remain. Returns 0
 * or a negative errno.
 */
int cache_prune(const struct cache *cache, uint64_t most, const struct timespec *spared,
		uint64_t *left);

#endif
