/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a trace and reports each entry to a function and each exit, for call trees, call stacks
 * and the exports of both. It adds the filters and a limit of depth to dstrace_calls.
 */
#ifndef CALL_TRACKER_H
#define CALL_TRACKER_H

#include <dstrace/calls.h>

#include "fiber_spool.h"
#include "filter.h"

/* It starts as all zeros, but for what is above the blank line. Each callback may be NULL. */
struct call_tracker {
	struct dstrace_trace *trace;
	struct dstrace_symbols *symbols;
	struct filter *filter; /* frames that pass are wanted, with all that they call */
	const int *failure;    /* of the output; reading stops once it is not 0 */
	size_t max_depth;      /* 0 for any */
	bool enters_deeper; /* the first frame beyond @max_depth is passed on, to stand for the rest
			     */
	uint64_t look_ahead; /* branches that the first pass reads; 0 for all */
	/*
	 * A suspended frame stays open. The run then passes on only each thread's own stack, and
	 * call_tracker_play_fibers() the rest.
	 */
	bool by_fiber;
	void *context;
	void (*enter)(void *context, const struct tracked_frame *tracked);
	void (*leave)(void *context, const struct tracked_frame *tracked, enum dstrace_exit exit);
	/* Gets branches before their enter() and leave() calls, and other items after theirs. */
	void (*item)(void *context, const struct dstrace_item *item);
	/* How many of an item's branches to feed, at least one, before it is asked about the rest.
	 */
	size_t (*part)(void *context, const struct dstrace_item *item);
	/* The time that a fiber's frame is to have when it is played, in place of its stack's. */
	uint64_t (*clock)(void *context, const struct dstrace_stack *stack);
	void (*end_fiber)(void *context);

	struct dstrace_calls *calls;
	uint64_t first_time; /* of a timed trace */
	uint64_t gaps;	     /* that lost branches */
	bool cut_off;	     /* a frame was deeper than @max_depth */
	bool too_deep;	     /* or deeper than the library follows */
	bool no_memory;
	size_t *roots; /* by stack: the depth of the outermost wanted frame, or 0 */
	size_t room;
	struct fiber_joiner *joiners; /* by stack */
	size_t joiner_room;
	size_t first_joiner; /* that may hold frames */
	size_t end_joiner;
	struct fiber_spool spool;
};

/* Leaves the last frames open, for call_tracker_finish(). Returns 0 or a negative errno. */
int call_tracker_run(struct call_tracker *tracker, const struct dstrace_cursor_options *options,
		     struct dstrace_error *error);

/* Leaves the frames that are still open. */
void call_tracker_finish(struct call_tracker *tracker);

/* After the last run, with @by_fiber. Returns 0 or a negative errno. */
int call_tracker_play_fibers(struct call_tracker *tracker, struct dstrace_error *error);

void call_tracker_close(struct call_tracker *tracker);

#endif
