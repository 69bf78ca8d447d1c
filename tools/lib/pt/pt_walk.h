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

#define WALK_STACK_ROOM (8 * PT_RETURN_STACK)

struct pt_walk {
	struct run_name name;	  /* of the next run, */
	struct pt_run *run;	  /* and where the cache would have it */
	const struct pt_tip *tip; /* the next */
	uint32_t *log;		  /* gets the number of each run */
	uint64_t *top;		  /* above the newest return address */
	uint32_t place;		  /* a tip_place() before the next bit */

	bool fits;	      /* it has stopped at an event, and not at a mismatch */
	struct pt_walk *next; /* whose turn comes after; they form a ring */
	const uint32_t *log_end;

	/* The ring of a struct pt_state, laid out flat. Below its floor lies a 0. */
	uint64_t *floor;
	uint64_t stack[1 + WALK_STACK_ROOM + RUN_PUSHES];
};

static inline bool pt_walk_is_at_event(const struct pt_walk *walk)
{
	return walk->tip->place == walk->place + TIP_EVENT;
}

/* Sets out from @state towards the next event in @span. False if @runs has no room. */
bool pt_walk_begin(struct pt_walk *walk, const struct pt_span *span, struct runs *runs,
		   const struct pt_state *state, const struct code_view *view);

/* Goes round the ring from @walk on until one stops, and returns it. All began with one view. */
struct pt_walk *pt_walk_on(struct pt_walk *walk, const struct pt_span *span, struct runs *runs);

/* Brings @state to where it has stopped. False if the packets do not fit. */
bool pt_walk_end(const struct pt_walk *walk, struct pt_state *state);

#endif
