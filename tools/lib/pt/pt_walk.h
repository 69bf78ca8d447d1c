/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The fast PT decoder's inner loop: it follows a span's TNT bits and TIPs through the cache of
 * runs.
 */
#ifndef DSTRACE_PT_PT_WALK_H
#define DSTRACE_PT_PT_WALK_H

#include "pt/pt_runs.h"
#include "pt/pt_span.h"
#include "pt/pt_state.h"

#define WALKS_MAX	8
#define WALK_STACK_ROOM (8 * PT_RETURN_STACK)

/* What each run changes. */
struct pt_place {
	struct run_name next;
	uint32_t position;	  /* of the next bit */
	const struct pt_tip *tip; /* the next */
	uint32_t *log;		  /* gets the number of each run */
	uint64_t *top;		  /* above the newest return address */
};

struct pt_walk {
	struct pt_place place;
	const uint32_t *slot; /* where the number of the next run should be */
	bool fits;	      /* it has stopped at an event, and not at a mismatch */
	const uint8_t *bits;
	const uint32_t *log_end;
	uint32_t weight; /* is added to the count of each run */
	uint32_t width;	 /* of its keys */

	/* The ring of a struct pt_state, laid out flat. The first entry is only ever read. */
	uint64_t *floor;
	uint64_t stack[1 + WALK_STACK_ROOM + RUN_PUSHES];
};

static inline bool pt_walk_is_at_event(const struct pt_walk *walk)
{
	return walk->place.tip->kind == TIP_EVENT &&
	       walk->place.tip->position == walk->place.position;
}

/* Sets out from @state towards the next event. False if @runs has no room. */
bool pt_walk_begin(struct pt_walk *walk, struct runs *runs, const struct pt_state *state,
		   const struct code_view *view);

/* Goes on until one of them stops, and returns its index. All have begun with one view. */
size_t pt_walk_on(struct pt_walk *const *walks, size_t count, struct runs *runs);

/* Brings @state to where it has stopped. False if the packets do not fit. */
bool pt_walk_end(const struct pt_walk *walk, struct pt_state *state);

#endif
