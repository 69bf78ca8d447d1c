/* SPDX-License-Identifier: GPL-2.0 */
/* Following the calls in a trace, for every output that rests on them. */
#ifndef WALK_H
#define WALK_H

#include <dstrace/calls.h>

#include "filter.h"
#include "print/output.h"

/* A frame that is wanted. */
struct visit {
	const struct dstrace_stack *stack;
	const struct dstrace_frame *frame;
	size_t depth; /* 0 is the outermost that is wanted */
};

/* It starts as all zeros, but for what is above the blank line. Each callback may be NULL. */
struct walk {
	struct dstrace_trace *trace;
	struct dstrace_symbols *symbols;
	struct filter *filter;	  /* frames that pass are wanted, with all that they call */
	const struct output *out; /* whose failure ends the walk */
	size_t max_depth;	  /* 0 for any */
	uint64_t look_ahead;	  /* branches in which to look for unseen callers; 0 for all */
	void *context;
	void (*enter)(void *context, const struct visit *visit);
	void (*leave)(void *context, const struct visit *visit, enum dstrace_exit exit);
	/* Told of branches before they are followed, and of other items afterwards. */
	void (*item)(void *context, const struct dstrace_item *item);

	struct dstrace_calls *calls;
	uint64_t first_time; /* of a timed trace */
	bool cut_off;	     /* a frame was deeper than @max_depth */
	bool too_deep;	     /* or deeper than the library follows */
	bool no_memory;
	size_t *roots; /* by stack: the depth of the outermost wanted frame, or 0 */
	size_t room;
};

/* False, after a message, for a trace of samples. */
bool walk_has_branches(const struct dstrace_trace *trace);

/* Leaves the last frames open, for dstrace_calls_finish(). Returns 0 or a negative errno. */
int walk_run(struct walk *walk, const struct dstrace_cursor_options *options,
	     struct dstrace_error *error);

void walk_close(struct walk *walk);

#endif
