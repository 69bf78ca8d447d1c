// SPDX-License-Identifier: GPL-2.0
/*
 * Turns entries to functions and exits from them into the lines of a call tree. For a format that
 * merges leaves, lines are held back until it is known whether the call makes others, and whether
 * it repeats.
 */
#include "call_tree.h"

/* Branches that the tracker's first pass reads. The limit lets the first page come soon. */
#define LOOK_AHEAD (16 << 20)

struct call_tree {
	struct show *show;
	struct dstrace_item item; /* the latest with branches */
	struct call_line leaves;  /* held back, if it has calls */
	struct call_line entry;	  /* held back after @leaves, if it has a stack */
};

static void print_line(struct call_tree *tree, const struct call_line *line)
{
	struct printer *printer = &tree->show->printer;
	struct dstrace_item item = tree->item;

	if (line->stack->cpu >= 0)
		item.cpu = line->stack->cpu;
	item.thread = line->stack->thread;
	item.time = line->stack->time;
	item.thread_name = line->thread_name;
	item.mappings_lost = line->mappings_lost;
	printer->fiber = line->fiber;
	printer->options->format->calls->call(printer, &item, line);
	printer_note_printed(printer, &item);
}

static void flush_leaves(struct call_tree *tree)
{
	if (tree->leaves.calls)
		print_line(tree, &tree->leaves);
	tree->leaves.calls = 0;
}

static void flush(struct call_tree *tree)
{
	flush_leaves(tree);
	if (tree->entry.stack)
		print_line(tree, &tree->entry);
	tree->entry.stack = NULL;
}

static struct call_line line_of(const struct tracked_frame *tracked)
{
	return (struct call_line){
		.stack = tracked->stack,
		.thread_name = tracked->stack->thread_name,
		.mappings_lost = tracked->stack->mappings_lost,
		.frame = *tracked->frame,
		.depth = tracked->depth,
		.fiber = tracked->fiber,
		.branches = tracked->stack->branches - tracked->frame->branches,
		.ns = tracked->stack->time - tracked->frame->time,
	};
}

static void enter(void *context, const struct tracked_frame *tracked)
{
	struct call_tree *tree = context;

	if (tree->entry.stack)
		flush(tree);
	tree->entry = line_of(tracked);
	if (!tree->show->options->format->calls->merges_leaves)
		flush(tree);
}

static bool repeats(const struct call_line *a, const struct call_line *b)
{
	return a->calls && a->stack == b->stack && a->depth == b->depth && a->exit == b->exit &&
	       a->frame.address == b->frame.address && a->frame.site == b->frame.site &&
	       a->frame.entry == b->frame.entry && a->thread_name == b->thread_name &&
	       a->mappings_lost == b->mappings_lost && a->frame.too_deep == b->frame.too_deep &&
	       a->frame.depth_guessed == b->frame.depth_guessed &&
	       a->frame.fiber_guessed == b->frame.fiber_guessed;
}

static void leave(void *context, const struct tracked_frame *tracked, enum dstrace_exit exit)
{
	struct call_tree *tree = context;
	struct call_line line = line_of(tracked), *leaves = &tree->leaves;

	line.calls = 1;
	line.exit = exit;
	line.closes = tree->entry.stack != tracked->stack ||
		      (tree->entry.thread_name != line.thread_name && !line.fiber);
	if (line.closes) {
		flush(tree);
		print_line(tree, &line);
	} else if (repeats(leaves, &line)) {
		leaves->calls++;
		leaves->branches += line.branches;
		leaves->ns += line.ns;
	} else {
		flush_leaves(tree);
		*leaves = line;
	}
	tree->entry.stack = NULL;
}

static void take_item(void *context, const struct dstrace_item *item)
{
	struct call_tree *tree = context;

	if (item->type == DSTRACE_ITEM_BRANCHES) {
		tree->item = *item;
		/* There are branches, so if nothing gets printed, the filters are the cause. */
		tree->show->filtered = true;
		return;
	}
	flush(tree);
	printer_print_item(&tree->show->printer, item);
}

static void end_fiber(void *context)
{
	flush(context);
}

static struct call_tracker *aim_tracker(struct call_tree *tree)
{
	struct call_tracker *tracker = &tree->show->tracker;

	tracker->context = tree;
	tracker->enter = enter;
	tracker->leave = leave;
	tracker->item = take_item;
	tracker->end_fiber = end_fiber;
	tracker->max_depth = tree->show->options->depth;
	tracker->look_ahead = LOOK_AHEAD;
	tracker->by_fiber = true;
	return tracker;
}

void call_tree_print(struct show *show, const struct dstrace_cursor_options *options)
{
	struct call_tree tree = { .show = show };
	struct call_tracker *tracker = aim_tracker(&tree);

	call_tracker_run(tracker, options, show_first_error(show));
	call_tracker_finish(tracker);
	flush(&tree);
	tracker->context = NULL;
}

void call_tree_print_fibers(struct show *show)
{
	struct call_tree tree = { .show = show, .item = { .size = sizeof(tree.item), .cpu = -1 } };

	call_tracker_play_fibers(aim_tracker(&tree), show_first_error(show));
	show->tracker.context = NULL;
}
