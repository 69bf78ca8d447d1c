/* SPDX-License-Identifier: GPL-2.0 */
/* All memory of the code cache. Its parts refer to each other by offset or by number. */
#ifndef DSTRACE_EMU_CACHE_ZONES_H
#define DSTRACE_EMU_CACHE_ZONES_H

#include "base/zone.h"

enum zone_name {
	/* Translated code reaches these, so for a 32-bit program they are below 4 GiB. */
	ZONE_TABLE, /* for indirect branches */
	ZONE_CODE,
	ZONE_COLD, /* code that leads straight to the gate */
	ZONE_LITERALS,

	ZONE_POINTS,
	ZONE_EXITS,
	ZONE_FRAGMENTS,
	ZONE_BUCKETS,
	ZONE_PAGES,
	ZONE_COPIES,  /* of pages that are in the recording */
	ZONE_REGIONS, /* the only one that outlasts a flush */
	ZONE_COUNT
};

/* An entry for each value of the low 16 bits of a target. */
#define TABLE_SIZE (sizeof(uint64_t) << 16)

extern struct zone zones[ZONE_COUNT] __attribute__((visibility("hidden")));

/* Chooses their addresses. */
void zones_place(void);

/* Whether each has room for all that one more fragment needs. */
bool zones_have_room(void);

/* Whether any of these bytes is ours. With the lock. */
bool overlaps_ours(uint64_t start, uint64_t end);

#endif
