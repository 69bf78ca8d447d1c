/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library leaves the frames of a fiber when that is suspended, and enters them again when it is
 * resumed. A joiner gets the frames of one fiber, and passes each on as one call.
 */
#ifndef FIBER_JOINER_H
#define FIBER_JOINER_H

#include <dstrace/calls.h>

/* A frame that passes the filter, or that was called from one that does. */
struct tracked_frame {
	const struct dstrace_stack *stack;
	const struct dstrace_frame *frame;
	size_t depth;	/* 0 is the outermost that is wanted */
	uint64_t fiber; /* whose frame it is */
};

/* Each callback may be NULL. */
struct frame_sink {
	void (*enter)(void *context, const struct tracked_frame *tracked);
	void (*leave)(void *context, const struct tracked_frame *tracked, enum dstrace_exit exit);
	void *context;
};

/* It starts as all zeros. */
struct fiber_joiner {
	struct held_frame *frames;
	size_t room;
	size_t held; /* frames that have been suspended, and have not ended */
	bool is_suspended;
	bool guessed; /* the frames have just been resumed, and another fiber fits as well */
	const struct dstrace_stack *stack; /* this and the next are as of the last suspension */
	uint64_t fiber;
};

void fiber_joiner_enter(struct fiber_joiner *joiner, const struct frame_sink *sink,
			const struct tracked_frame *tracked);

/* False if there is no memory. */
bool fiber_joiner_leave(struct fiber_joiner *joiner, const struct frame_sink *sink,
			const struct tracked_frame *tracked, enum dstrace_exit exit);

/* Ends the frames that were never resumed, and frees them. It is then all zeros. */
void fiber_joiner_finish(struct fiber_joiner *joiner, const struct frame_sink *sink);

#endif
