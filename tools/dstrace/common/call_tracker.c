// SPDX-License-Identifier: GPL-2.0
/* Feeds a trace to dstrace_calls in two passes, and passes on the frames that are wanted. */
#include <stdlib.h>
#include <sys/param.h>

#include "array.h"
#include "call_tracker.h"
#include "progress.h"

static bool is_shallow_enough(const struct call_tracker *tracker, size_t depth)
{
	return !tracker->max_depth || depth < tracker->max_depth + tracker->enters_deeper;
}

static struct frame_sink sink_of(const struct call_tracker *tracker)
{
	return (struct frame_sink){ tracker->enter, tracker->leave, tracker->context };
}

/* Whether the frame needs more than to be passed on. Those of most programs never do. */
static bool is_of_fibers(const struct call_tracker *tracker, const struct tracked_frame *tracked)
{
	return tracker->by_fiber &&
	       (tracked->fiber || tracked->frame->suspended || tracker->end_joiner);
}

/* @exit is NULL for an entry. */
static void take_of_fibers(struct call_tracker *tracker, const struct tracked_frame *tracked,
			   const enum dstrace_exit *exit)
{
	const struct dstrace_stack *stack = tracked->stack;
	const struct frame_sink sink = sink_of(tracker);
	struct fiber_joiner *joiners;

	if (tracked->fiber) {
		fiber_spool_add(&tracker->spool, tracked, exit,
				tracker->clock ? tracker->clock(tracker->context, stack)
					       : stack->time);
		return;
	}
	joiners =
		array_grow(tracker->joiners, &tracker->joiner_room, stack->index, sizeof(*joiners));
	if (!joiners) {
		tracker->no_memory = true;
		return;
	}
	tracker->joiners = joiners;
	if (!tracker->end_joiner || stack->index < tracker->first_joiner)
		tracker->first_joiner = stack->index;
	if (stack->index >= tracker->end_joiner)
		tracker->end_joiner = stack->index + 1;
	if (!exit)
		fiber_joiner_enter(&joiners[stack->index], &sink, tracked);
	else if (!fiber_joiner_leave(&joiners[stack->index], &sink, tracked, *exit))
		tracker->no_memory = true;
}

static void on_enter(void *context, const struct dstrace_stack *stack,
		     const struct dstrace_frame *frame)
{
	struct call_tracker *tracker = context;
	size_t *roots = array_grow(tracker->roots, &tracker->room, stack->index, sizeof(*roots));
	struct tracked_frame tracked = { stack, frame, 0, stack->fiber };

	if (!roots) {
		tracker->no_memory = true;
		return;
	}
	tracker->roots = roots;
	if (stack->depth == DSTRACE_CALLS_MAX_DEPTH)
		tracker->too_deep = true;
	if (!roots[stack->index]) {
		if (!filter_location(tracker->filter, frame->location))
			return;
		roots[stack->index] = stack->depth;
	}
	tracked.depth = stack->depth - roots[stack->index];
	if (tracker->max_depth && tracked.depth >= tracker->max_depth)
		tracker->cut_off = true;
	if (!is_shallow_enough(tracker, tracked.depth))
		return;
	if (is_of_fibers(tracker, &tracked))
		take_of_fibers(tracker, &tracked, NULL);
	else if (tracker->enter)
		tracker->enter(tracker->context, &tracked);
}

static void on_leave(void *context, const struct dstrace_stack *stack,
		     const struct dstrace_frame *frame, enum dstrace_exit exit)
{
	struct call_tracker *tracker = context;
	struct tracked_frame tracked = { stack, frame, 0, stack->fiber };

	if (tracker->no_memory || !tracker->roots[stack->index])
		return;
	tracked.depth = stack->depth - tracker->roots[stack->index];
	if (!tracked.depth)
		tracker->roots[stack->index] = 0;
	if (!is_shallow_enough(tracker, tracked.depth))
		return;
	if (is_of_fibers(tracker, &tracked))
		take_of_fibers(tracker, &tracked, &exit);
	else if (tracker->leave)
		tracker->leave(tracker->context, &tracked, exit);
}

static int feed_in_parts(struct call_tracker *tracker, const struct dstrace_item *item,
			 struct dstrace_error *error)
{
	struct dstrace_item part = *item;
	int err = 0;

	for (size_t fed = 0; fed < item->count && !err; fed += part.count) {
		part.branches = item->branches + fed;
		part.count = item->count - fed;
		part.count = tracker->part(tracker->context, &part);
		err = dstrace_calls_feed(tracker->calls, &part, error);
	}
	return err;
}

static int feed_item(struct call_tracker *tracker, const struct dstrace_item *item,
		     struct dstrace_error *error)
{
	bool branches = item->type == DSTRACE_ITEM_BRANCHES;
	int err;

	if (item->type == DSTRACE_ITEM_GAP && item->cause)
		cli_warn_once(NULL, item->cause);
	if (item->type == DSTRACE_ITEM_GAP && dstrace_loss_info(item->loss)->lost_data)
		tracker->gaps++;
	if (tracker->item && branches)
		tracker->item(tracker->context, item);
	err = tracker->part && branches ? feed_in_parts(tracker, item, error)
					: dstrace_calls_feed(tracker->calls, item, error);
	if (tracker->item && !branches)
		tracker->item(tracker->context, item);
	return tracker->no_memory ? cli_no_memory(error) : err;
}

static int begin_pass(struct call_tracker *tracker, const struct dstrace_cursor_options *options,
		      const struct dstrace_calls_observer *observer, struct dstrace_error *error)
{
	int err = dstrace_calls_rewind(tracker->calls, observer, error);

	if (err || !options->last)
		return err;
	return dstrace_calls_set_last(tracker->calls, options->thread, options->last, error);
}

/*
 * The first pass. A trace may begin inside calls, and only their returns show who the callers
 * were. Failures are ignored, since the second pass meets them again.
 */
static void look_ahead(struct call_tracker *tracker, const struct dstrace_cursor_options *options)
{
	uint64_t left = tracker->look_ahead ?: UINT64_MAX;
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;

	if (begin_pass(tracker, options, NULL, NULL) ||
	    dstrace_cursor_open(tracker->trace, options, &cursor, NULL))
		return;
	while (left && dstrace_cursor_next(cursor, &item, NULL) > 0) {
		/* Where batches end must make no difference to the output. */
		struct dstrace_item part = *item;

		part.count = MIN(item->count, left);
		progress_update(cursor);
		if (item->type == DSTRACE_ITEM_BRANCHES && !tracker->first_time)
			tracker->first_time = item->time;
		if (filter_thread(tracker->filter, item->thread) &&
		    dstrace_calls_feed(tracker->calls, &part, NULL))
			break;
		left -= part.count;
	}
	dstrace_cursor_close(cursor);
}

int call_tracker_run(struct call_tracker *tracker, const struct dstrace_cursor_options *options,
		     struct dstrace_error *error)
{
	const struct dstrace_calls_observer observer = { sizeof(observer), on_enter, on_leave,
							 tracker };
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	int err = tracker->calls ? 0 : dstrace_calls_open(tracker->symbols, &tracker->calls, error);

	if (err)
		return err;
	look_ahead(tracker, options);
	err = begin_pass(tracker, options, &observer, error)
		      ?: dstrace_cursor_open(tracker->trace, options, &cursor, error);
	if (err)
		return err;
	while (!err && !*tracker->failure &&
	       (err = dstrace_cursor_next(cursor, &item, error)) > 0) {
		progress_update(cursor);
		err = filter_thread(tracker->filter, item->thread) ? feed_item(tracker, item, error)
								   : 0;
	}
	dstrace_cursor_close(cursor);
	progress_clear();
	return err;
}

void call_tracker_finish(struct call_tracker *tracker)
{
	const struct frame_sink sink = sink_of(tracker);

	dstrace_calls_finish(tracker->calls);
	for (size_t i = tracker->first_joiner; i < tracker->end_joiner; i++)
		fiber_joiner_finish(&tracker->joiners[i], &sink);
	tracker->end_joiner = 0;
}

int call_tracker_play_fibers(struct call_tracker *tracker, struct dstrace_error *error)
{
	const struct frame_sink sink = sink_of(tracker);

	fiber_spool_play(&tracker->spool, &sink, tracker->end_fiber, tracker->failure);
	return fiber_spool_check(&tracker->spool, error);
}

void call_tracker_close(struct call_tracker *tracker)
{
	fiber_spool_close(&tracker->spool);
	free(tracker->joiners);
	dstrace_calls_close(tracker->calls);
	free(tracker->roots);
}
