// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "array.h"
#include "fiber_joiner.h"

struct held_frame {
	struct dstrace_frame frame;
	uint64_t branches; /* that it has taken, up to its last suspension */
};

/* The branches of other fibers do not count, so the entry moves up by as many. */
static void pass_leave(const struct frame_sink *sink, struct tracked_frame tracked,
		       struct held_frame held, enum dstrace_exit exit)
{
	held.frame.branches = tracked.stack->branches - held.branches;
	tracked.frame = &held.frame;
	if (sink->leave)
		sink->leave(sink->context, &tracked, exit);
}

/* Ends the held frames that were not resumed. The innermost of the rest gets the doubt. */
static void keep_only(struct fiber_joiner *joiner, const struct frame_sink *sink, size_t count)
{
	while (joiner->held > count) {
		size_t depth = --joiner->held;

		pass_leave(sink,
			   (struct tracked_frame){ joiner->stack, NULL, depth, joiner->fiber },
			   joiner->frames[depth], DSTRACE_EXIT_CUT);
	}
	if (joiner->guessed && joiner->held)
		joiner->frames[joiner->held - 1].frame.fiber_guessed = true;
	joiner->guessed = false;
}

static bool is_same_call(const struct dstrace_frame *a, const struct dstrace_frame *b)
{
	/* A frame that was not seen to be entered has the address at which it was first seen. */
	return a->address == b->address ||
	       (a->location->symbol && a->location->symbol == b->location->symbol);
}

void fiber_joiner_enter(struct fiber_joiner *joiner, const struct frame_sink *sink,
			const struct tracked_frame *tracked)
{
	size_t depth = tracked->depth;

	joiner->is_suspended = false;
	if (depth < joiner->held && tracked->frame->resumed &&
	    is_same_call(&joiner->frames[depth].frame, tracked->frame)) {
		joiner->guessed = tracked->stack->fiber_guessed;
		return;
	}
	keep_only(joiner, sink, depth);
	if (sink->enter)
		sink->enter(sink->context, tracked);
}

bool fiber_joiner_leave(struct fiber_joiner *joiner, const struct frame_sink *sink,
			const struct tracked_frame *tracked, enum dstrace_exit exit)
{
	const struct dstrace_frame *frame = tracked->frame;
	struct held_frame now = { *frame, tracked->stack->branches - frame->branches }, *frames;
	size_t depth = tracked->depth;

	if (!joiner->is_suspended)
		keep_only(joiner, sink, depth + 1);
	if (depth < joiner->held && joiner->frames[depth].frame.size) {
		now.frame = joiner->frames[depth].frame;
		now.frame.depth_guessed |= frame->depth_guessed;
		now.frame.too_deep |= frame->too_deep;
		now.branches += joiner->frames[depth].branches;
	}
	if (!frame->suspended) {
		if (depth < joiner->held)
			joiner->held = depth;
		pass_leave(sink, *tracked, now, exit);
		return true;
	}
	frames = array_grow(joiner->frames, &joiner->room, depth, sizeof(*frames));
	if (!frames)
		return false;
	/* The innermost comes first. Those that have never been held are marked by a size of 0. */
	for (; !joiner->is_suspended && joiner->held <= depth; joiner->held++)
		frames[joiner->held].frame.size = 0;
	frames[depth] = now;
	joiner->frames = frames;
	joiner->is_suspended = true;
	joiner->stack = tracked->stack;
	joiner->fiber = tracked->fiber;
	return true;
}

void fiber_joiner_finish(struct fiber_joiner *joiner, const struct frame_sink *sink)
{
	keep_only(joiner, sink, 0);
	free(joiner->frames);
	*joiner = (struct fiber_joiner){ 0 };
}
