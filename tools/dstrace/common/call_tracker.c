// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "array.h"
#include "call_tracker.h"
#include "print/terminal.h"

bool walk_has_branches(const struct dstrace_trace *trace)
{
	if (dstrace_trace_info(trace)->kind != DSTRACE_TRACE_PEBS)
		return true;
	cli_message(
		"this trace has samples, and that needs branches; record with -b pt, bts or emu");
	return false;
}

static void on_enter(void *context, const struct dstrace_stack *stack,
		     const struct dstrace_frame *frame)
{
	struct walk *walk = context;
	size_t *roots = table_reach(walk->roots, &walk->room, stack->index, sizeof(*roots));
	struct visit visit = { stack, frame, 0 };

	if (!roots) {
		walk->no_memory = true;
		return;
	}
	walk->roots = roots;
	if (stack->depth == DSTRACE_CALLS_MAX_DEPTH)
		walk->too_deep = true;
	if (!roots[stack->index]) {
		if (!filter_location(walk->filter, frame->location))
			return;
		roots[stack->index] = stack->depth;
	}
	visit.depth = stack->depth - roots[stack->index];
	if (walk->max_depth && visit.depth >= walk->max_depth)
		walk->cut_off = true;
	else if (walk->enter)
		walk->enter(walk->context, &visit);
}

static void on_leave(void *context, const struct dstrace_stack *stack,
		     const struct dstrace_frame *frame, enum dstrace_exit exit)
{
	struct walk *walk = context;
	struct visit visit = { stack, frame, 0 };

	if (walk->no_memory || !walk->roots[stack->index])
		return;
	visit.depth = stack->depth - walk->roots[stack->index];
	if (!visit.depth)
		walk->roots[stack->index] = 0;
	if (walk->leave && (!walk->max_depth || visit.depth < walk->max_depth))
		walk->leave(walk->context, &visit, exit);
}

static int take(struct walk *walk, const struct dstrace_item *item, struct dstrace_error *error)
{
	bool branches = item->type == DSTRACE_ITEM_BRANCHES;
	int err;

	if (item->type == DSTRACE_ITEM_GAP && item->cause)
		cli_warn_once(NULL, item->cause);
	if (walk->item && branches)
		walk->item(walk->context, item);
	err = dstrace_calls_feed(walk->calls, item, error);
	if (walk->item && !branches)
		walk->item(walk->context, item);
	return walk->no_memory ? cli_no_memory(error) : err;
}

/* Any failure comes again in the pass that follows. */
static void look_ahead(struct walk *walk, const struct dstrace_cursor_options *options)
{
	uint64_t left = walk->look_ahead ?: UINT64_MAX;
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;

	if (dstrace_calls_rewind(walk->calls, NULL, NULL) ||
	    dstrace_cursor_open(walk->trace, options, &cursor, NULL))
		return;
	while (dstrace_cursor_next(cursor, &item, NULL) > 0 && item->count <= left) {
		progress_update(cursor);
		if (item->type == DSTRACE_ITEM_BRANCHES && !walk->first_time)
			walk->first_time = item->time;
		if (filter_thread(walk->filter, item->thread) &&
		    dstrace_calls_feed(walk->calls, item, NULL))
			break;
		left -= item->count;
	}
	dstrace_cursor_close(cursor);
}

int walk_run(struct walk *walk, const struct dstrace_cursor_options *options,
	     struct dstrace_error *error)
{
	const struct dstrace_calls_observer observer = { sizeof(observer), on_enter, on_leave,
							 walk };
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	int err = walk->calls ? 0 : dstrace_calls_open(walk->symbols, &walk->calls, error);

	if (err)
		return err;
	look_ahead(walk, options);
	err = dstrace_calls_rewind(walk->calls, &observer, error)
		      ?: dstrace_cursor_open(walk->trace, options, &cursor, error);
	if (err)
		return err;
	while (!err && !walk->out->failure &&
	       (err = dstrace_cursor_next(cursor, &item, error)) > 0) {
		progress_update(cursor);
		err = filter_thread(walk->filter, item->thread) ? take(walk, item, error) : 0;
	}
	dstrace_cursor_close(cursor);
	progress_clear();
	return err;
}

void walk_close(struct walk *walk)
{
	dstrace_calls_close(walk->calls);
	free(walk->roots);
}
