/* SPDX-License-Identifier: GPL-2.0 */
/* The program's memory that is executable, or has been since it was mapped. With the lock. */
#ifndef DSTRACE_EMU_CACHE_REGIONS_H
#define DSTRACE_EMU_CACHE_REGIONS_H

#include "base/state.h"

enum region_traits {
	REGION_EXECUTABLE = 1 << 0,
	REGION_WRITABLE = 1 << 1,
	REGION_ALIASED = 1 << 2, /* it can be written through another mapping, or a descriptor */
	REGION_SAVED = 1 << 3,	 /* no file is sure to have its bytes */
};

struct region {
	uint64_t start;
	uint64_t end;
	unsigned int traits;
	unsigned int file; /* see cache/code_files.h */
};

static inline bool region_is_checked(const struct region *region)
{
	return region->traits & (REGION_WRITABLE | REGION_ALIASED);
}

/* The first that ends after @address, or NULL. */
struct region *region_after(uint64_t address);

/* Each of these returns false if there is no room, and then changes no traits. */

/* Makes @start and @end edges of regions, where they are inside any. */
bool regions_split(uint64_t start, uint64_t end);
/* In the place of whatever was there. With no @traits, nothing takes its place. */
bool regions_set(uint64_t start, uint64_t end, unsigned int traits);

#define for_each_region(each, first, last)                                            \
	for (struct region *each = region_after(first); each && each->start < (last); \
	     each = region_after(each->end))

#endif
