/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fibers take turns, and move between threads. So that each can be shown in one piece, their frames
 * wait in a scratch file until the trace has been read.
 */
#ifndef FIBER_SPOOL_H
#define FIBER_SPOOL_H

#include <stdio.h>

#include "fiber_joiner.h"

/* It starts as all zeros. */
struct fiber_spool {
	FILE *file;
	uint64_t events; /* in the file */
	struct spooled_run *runs;
	size_t count;
	size_t room;
	int failure; /* an errno, or 0 */
};

/* @exit is NULL for an entry. The frame is passed on later with @time as that of its stack. */
void fiber_spool_add(struct fiber_spool *spool, const struct tracked_frame *tracked,
		     const enum dstrace_exit *exit, uint64_t time);

/*
 * Passes on the joined frames, fiber by fiber, and calls @end after each. Their stacks are copies,
 * of which dstrace_stack_frame() knows nothing. It ends early once *@stop is not 0.
 */
void fiber_spool_play(struct fiber_spool *spool, const struct frame_sink *sink,
		      void (*end)(void *context), const int *stop);

/* Returns 0, or the failure as a negative errno. */
int fiber_spool_check(const struct fiber_spool *spool, struct dstrace_error *error);

void fiber_spool_close(struct fiber_spool *spool);

#endif
