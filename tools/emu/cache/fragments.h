/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fragment is the translation of the block at one address. Its entry stays where it is until the
 * cache is flushed, and is patched when the fragment is switched off or translated again. So
 * nothing that leads to it ever needs to be found.
 */
#ifndef DSTRACE_EMU_CACHE_FRAGMENTS_H
#define DSTRACE_EMU_CACHE_FRAGMENTS_H

#include "base/state.h"

enum fragment_life {
	FRAGMENT_DEAD,
	FRAGMENT_ASLEEP, /* its code may be as it was, or not */
	FRAGMENT_LIVE,
};

/* Offsets are in ZONE_CODE. */
struct fragment {
	uint64_t start;
	uint32_t entry;
	uint32_t body;
	uint32_t way_out; /* in ZONE_COLD, once it has been switched off */
	uint32_t next_in_bucket;
	uint32_t next_in_page;
	uint16_t size;
	uint8_t life;
	bool checked : 1;
	bool has_landing : 1;
	bool is_place : 1; /* see cache/places.h */
};

/* A page of the program's that has code. */
struct page {
	uint64_t address;
	uint8_t *copy; /* room for the version that the recording has, or NULL */
	bool has_version;
	uint32_t fragments; /* those that start in it */
	struct page *next_in_bucket;
};

/* On empty zones. */
bool fragments_begin(void);

/* It needs no lock, but without one it may miss. */
struct fragment *fragment_find(uint64_t start);
/* A dead one, whose entry is written at the end of the code. */
struct fragment *fragment_add(uint64_t start);

/* 0 is none. */
uint32_t fragment_number(const struct fragment *fragment);
struct fragment *fragment_numbered(uint32_t number);
uint8_t *fragment_entry(const struct fragment *fragment);

/* False if there is no room, and the cache must be flushed. */
bool fragment_set_life(struct fragment *fragment, enum fragment_life life);

struct page *page_find(uint64_t address);
struct page *page_get(uint64_t address);

#define for_each_fragment(each, page)                                                         \
	for (struct fragment *each = fragment_numbered((page) ? (page)->fragments : 0); each; \
	     each = fragment_numbered(each->next_in_page))

/* Stops at the first false, and returns that. */
bool pages_visit(uint64_t start, uint64_t end, bool (*visit)(struct page *, void *), void *context);

#endif
