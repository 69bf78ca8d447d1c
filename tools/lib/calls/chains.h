/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Stacks that do not change. Each is kept once, as a chain of links from its innermost frame
 * outwards, so fibers that wait in the same place share all of it.
 */
#ifndef DSTRACE_CALLS_CHAINS_H
#define DSTRACE_CALLS_CHAINS_H

#include "calls/frame.h"

/* Of links and landings together: about 200 MiB. */
#define CHAINS_MAX (1 << 20)

/* What the outermost frame of a chain is. */
enum root {
	ROOT_UNKNOWN, /* it has callers */
	ROOT_THREAD,
	ROOT_FIBER, /* it may return, to code that ends the fiber */
};

struct link {
	const struct link *outer; /* NULL in the outermost */
	uint32_t depth;		  /* 1 in the outermost */
	enum root root;
	uint64_t left_at; /* in the innermost, the end of the branch that switched; or 0 */
	struct frame frame;
};

/* A list of the places where a thread came to frames that it had not been seen to enter. */
struct landing {
	const struct landing *earlier;
	uint32_t count; /* with the earlier ones */
	bool unwound;	/* not by a return */
	bool follows_call;
	struct end end;
	const struct dstrace_location *call; /* just before it */
};

/* It starts as all zeros. Once it is @full, the functions that add return NULL. */
struct chains {
	struct arena arena;
	struct table links;
	struct table landings;
	bool full;
	const struct link *unrolled[DSTRACE_CALLS_MAX_DEPTH];
};

/* The link that equals @link, but for its depth and what only counts in a running frame. */
const struct link *chains_link(struct chains *chains, struct link link);

/* The links of @chain by their index, from @depth on. They last until the next call, or a graft. */
const struct link *const *chains_unroll(struct chains *chains, const struct link *chain,
					uint32_t depth);

/* Puts the links of @chain that are deeper than @depth on @base. NULL if that gets too deep. */
const struct link *chains_graft(struct chains *chains, const struct link *chain, uint32_t depth,
				const struct link *base);

/* The landing that has the address and the list of @landing, or NULL. */
const struct landing *chains_find_landing(const struct chains *chains,
					  const struct landing *landing);

const struct landing *chains_landing(struct chains *chains, struct landing landing);

/* The link of the frame that was really called, of which @link may be a tail call. */
static inline const struct link *called_link(const struct link *link)
{
	while (link->outer && link->frame.shown.entry == DSTRACE_ENTRY_JUMP)
		link = link->outer;
	return link;
}

void chains_free(struct chains *chains);

#endif
