// SPDX-License-Identifier: GPL-2.0
/*
 * The call tree. JSON has an item for each entry and exit. Text holds a line
 * back, so that a call that makes no others takes one line, as do its repeats.
 */
#include <inttypes.h>
#include <stdio.h>

#include "repeats.h"
#include "show_state.h"

/* So that the first page comes soon, however long the trace. */
#define LOOK_AHEAD (16 << 20)
/* Deeper levels start again at the left, after their number. */
#define LEVELS 40

struct row {
	const struct dstrace_stack *stack;
	struct dstrace_frame frame;
	size_t depth;
	uint64_t calls; /* that have ended; 0 on the line that opens one */
	uint64_t branches;
	uint64_t ns;
	enum dstrace_exit exit;
};

struct tree {
	struct show *show;
	struct dstrace_item item; /* the latest */
	struct row leaves;	  /* held back, if it has calls */
	struct row open;	  /* after those, if it has a stack */
};

static const char *const entry_names[] = {
	[DSTRACE_ENTRY_UNSEEN] = "unseen",	 [DSTRACE_ENTRY_CALL] = "call",
	[DSTRACE_ENTRY_JUMP] = "tail-call",	 [DSTRACE_ENTRY_SIGNAL] = "signal",
	[DSTRACE_ENTRY_INTERRUPT] = "interrupt",
};

static const char *const exit_names[] = {
	[DSTRACE_EXIT_RETURN] = "return",
	[DSTRACE_EXIT_UNWOUND] = "unwound",
	[DSTRACE_EXIT_CUT] = "unfinished",
};

const char *show_entry_name(enum dstrace_entry entry)
{
	return entry_names[entry];
}

static struct dstrace_item item_for(const struct tree *tree, const struct dstrace_stack *stack)
{
	struct dstrace_item item = tree->item;

	if (stack->cpu >= 0)
		item.cpu = stack->cpu;
	item.time = stack->time;
	return item;
}

static void print_figures(struct printer *printer, const struct row *row)
{
	char count[COUNT_ROOM] = "", duration[DURATION_ROOM] = "";

	if (row->calls)
		format_count(count, row->branches);
	output_printf(&printer->out, "%11s", count);
	if (row->calls && row->frame.time && row->ns)
		format_duration(duration, row->ns);
	if (dstrace_trace_info(printer->trace)->timed)
		output_printf(&printer->out, "%11s", duration);
}

static void print_row(struct tree *tree, const struct row *row, bool closes)
{
	struct printer *printer = &tree->show->printer;
	const struct dstrace_location *site = row->frame.site_location;
	struct dstrace_item item = item_for(tree, row->stack);
	const struct palette *palette = printer->palette;
	struct output *out = &printer->out;
	char count[COUNT_ROOM];

	if (text_heading(printer, &item))
		output_printf(out, "%11s%s\n", "branches",
			      dstrace_trace_info(printer->trace)->timed ? "       time" : "");
	print_figures(printer, row);
	if (row->depth >= LEVELS)
		output_printf(out, "  [%zu]", row->depth);
	output_printf(out, "  %*s%s%s", (int)(2 * (row->depth % LEVELS)), "", closes ? "} " : "",
		      closes ? "" : palette->function);
	output_commit(out, put_function(output_reserve(out, LABEL_MAX), row->frame.location));
	output_printf(out, "%s%s", closes ? "" : palette->plain, row->calls ? "" : " {");
	if (row->calls > 1)
		output_printf(out, " %s×%s%s", palette->note, format_count(count, row->calls),
			      palette->plain);
	if (!closes && row->frame.entry > DSTRACE_ENTRY_CALL)
		output_printf(out, "  %s(%s)%s", palette->note, entry_names[row->frame.entry],
			      palette->plain);
	if (row->calls && row->exit != DSTRACE_EXIT_RETURN)
		output_printf(out, "  %s(%s)%s", palette->alarm, exit_names[row->exit],
			      palette->plain);
	if (!closes && site && site->file) {
		output_printf(out, "  from ");
		text_line_number(printer, site->file, site->line);
	}
	output_printf(out, "\n");
	show_printed(tree->show, &item);
}

static void flush_leaves(struct tree *tree)
{
	if (tree->leaves.calls)
		print_row(tree, &tree->leaves, false);
	tree->leaves.calls = 0;
}

static void flush(struct tree *tree)
{
	flush_leaves(tree);
	if (tree->open.stack)
		print_row(tree, &tree->open, false);
	tree->open.stack = NULL;
}

static struct row row_of(const struct tracked_frame *tracked)
{
	return (struct row){
		.stack = tracked->stack,
		.frame = *tracked->frame,
		.depth = tracked->depth,
		.branches = tracked->stack->branches - tracked->frame->branches,
		.ns = tracked->stack->time - tracked->frame->time,
	};
}

static void enter_as_text(void *context, const struct tracked_frame *tracked)
{
	struct tree *tree = context;

	if (tree->open.stack)
		flush(tree);
	tree->open = row_of(tracked);
}

static bool repeats(const struct row *a, const struct row *b)
{
	return a->calls && a->stack == b->stack && a->depth == b->depth && a->exit == b->exit &&
	       a->frame.address == b->frame.address && a->frame.site == b->frame.site &&
	       a->frame.entry == b->frame.entry;
}

static void leave_as_text(void *context, const struct tracked_frame *tracked,
			  enum dstrace_exit exit)
{
	struct tree *tree = context;
	struct row row = row_of(tracked), *leaves = &tree->leaves;

	row.calls = 1;
	row.exit = exit;
	if (tree->open.stack != tracked->stack) {
		flush(tree);
		print_row(tree, &row, true);
	} else if (repeats(leaves, &row)) {
		leaves->calls++;
		leaves->branches += row.branches;
		leaves->ns += row.ns;
	} else {
		flush_leaves(tree);
		*leaves = row;
	}
	tree->open.stack = NULL;
}

static void begin_json(struct tree *tree, const char *type, const struct tracked_frame *tracked)
{
	struct dstrace_item item = item_for(tree, tracked->stack);

	json_head(&tree->show->printer, type, &item);
	output_printf(&tree->show->printer.out, ",\"depth\":%zu", tracked->depth);
	if (item.time)
		output_printf(&tree->show->printer.out, ",\"time_ns\":%" PRIu64, item.time);
	json_place(&tree->show->printer, "at", tracked->frame->address, tracked->frame->location);
	show_printed(tree->show, &item);
}

static void enter_as_json(void *context, const struct tracked_frame *tracked)
{
	const struct dstrace_frame *frame = tracked->frame;
	struct tree *tree = context;

	begin_json(tree, "enter", tracked);
	if (frame->site_location)
		json_place(&tree->show->printer, "from", frame->site, frame->site_location);
	output_printf(&tree->show->printer.out, ",\"by\":\"%s\"}", entry_names[frame->entry]);
}

static void leave_as_json(void *context, const struct tracked_frame *tracked,
			  enum dstrace_exit exit)
{
	struct tree *tree = context;
	struct output *out = &tree->show->printer.out;
	struct row row = row_of(tracked);

	begin_json(tree, "leave", tracked);
	if (row.frame.time)
		output_printf(out, ",\"duration_ns\":%" PRIu64, row.ns);
	output_printf(out, ",\"branches\":%" PRIu64 ",\"by\":\"%s\"}", row.branches,
		      exit_names[exit]);
}

static void take_item(void *context, const struct dstrace_item *item)
{
	struct tree *tree = context;

	if (item->type == DSTRACE_ITEM_BRANCHES) {
		tree->item = *item;
		tree->show->filtered = true;
		return;
	}
	flush(tree);
	show_item(tree->show, item);
}

void show_tree(struct show *show, const struct dstrace_cursor_options *options)
{
	bool json = show->options->format == FORMAT_JSON;
	struct tree tree = { .show = show };
	struct call_tracker *tracker = &show->tracker;

	tracker->context = &tree;
	tracker->enter = json ? enter_as_json : enter_as_text;
	tracker->leave = json ? leave_as_json : leave_as_text;
	tracker->item = take_item;
	tracker->max_depth = show->options->depth;
	tracker->look_ahead = LOOK_AHEAD;
	call_tracker_run(tracker, options, show_first_error(show));
	dstrace_calls_finish(tracker->calls);
	flush(&tree);
	tracker->context = NULL;
}
