/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trail is the history of one thread, or an end of it: its runs, and the stack at each.
 *
 * It is kept in chunks, compressed in a scratch file. A chunk also lists the different runs in it,
 * so a search for a breakpoint unpacks only those that can have one. Stacks are worked out again
 * when a chunk is loaded, from the stack at its start and the effect of each run.
 */
#ifndef HISTORY_TRAIL_H
#define HISTORY_TRAIL_H

#include "runs.h"

#define CHUNK_RUNS (1 << 16)

/* The depths of each fiber have a range of their own, by which GDB tells their frames apart. */
#define FIBER_DEPTHS (1 << 16)
#define FIBER_RANGES (1 << 14)

static inline bool is_same_fiber(int depth, int other)
{
	return depth - other < FIBER_DEPTHS / 2 && other - depth < FIBER_DEPTHS / 2;
}

enum frame_kind {
	FRAME_CALLED,
	FRAME_SIGNAL,  /* @address was interrupted */
	FRAME_UNKNOWN, /* a later return may show where it was called */
};

/* The frame of a running function, which knows only where that will return to. */
struct frame {
	struct frame *outer; /* may be NULL if this is unknown */
	uint64_t address;
	int32_t depth; /* counted from any base */
	uint8_t kind;
	bool lasts; /* beyond its chunk */
};

/* What happened to the stack after a run, in place of its effect. */
struct change {
	struct frame *frame; /* the new top, or NULL */
	uint32_t pops;
	uint16_t after; /* the index of the run in its chunk */
	bool unknown;	/* unknown code is running above what is left */
};

struct packed {
	uint64_t offset;
	uint32_t size;
	uint32_t count;
};

struct chunk {
	struct frame *top; /* at its start */
	struct packed runs;
	struct packed different;
	struct packed changes;
};

/* It starts as all zeros. */
struct trail {
	LIST(struct chunk) chunks;
	uint64_t count; /* of runs */
};

/* The chunk that is being made or read. */
struct page {
	const struct trail *trail;
	size_t index;
	size_t count;
	size_t different_count;
	size_t change_count;
	size_t frame_count;
	uint32_t runs[CHUNK_RUNS];
	uint32_t different[CHUNK_RUNS];
	struct change changes[CHUNK_RUNS];
	struct frame *tops[CHUNK_RUNS];
	struct frame frames[CHUNK_RUNS]; /* a run adds at most one */
};

static inline struct frame *page_push(struct page *page, struct frame *outer, enum frame_kind kind,
				      uint64_t address)
{
	struct frame *frame = &page->frames[page->frame_count++];

	*frame = (struct frame){ outer, address, outer->depth + 1, kind, false };
	return frame;
}

/* The top of the stack after @change. */
struct frame *page_apply(struct page *page, struct frame *top, const struct change *change);

/* A frame that lasts. So must @outer, which may be NULL. */
struct frame *frame_new(struct frame *outer, enum frame_kind kind, uint64_t address, int depth);

/* The same stack as @top, of frames that last. */
struct frame *frame_keep(struct frame *top);

/* Gives an unknown frame with nothing outside it a caller. */
void frame_reveal(struct frame *frame, uint64_t address);

/* Makes @page the next chunk, which began with the stack @top, and empties it. */
void trail_append(struct trail *trail, struct page *page, struct frame *top);

void trail_free(struct trail *trail);

/* All trails share one page for reading. It lasts until the next call. */
const struct page *trail_load(const struct trail *trail, const struct runs *runs, size_t index);

/* The different runs of a chunk. They last until the next call. */
const uint32_t *trail_different(const struct trail *trail, size_t chunk, size_t *count);

#endif
