// SPDX-License-Identifier: GPL-2.0
/* Follows a thread's calls to the end of its trace, and hands the frames left to the format. */
#include <stdlib.h>

#include "backtrace.h"
#include "backtrace_cause.h"
#include "backtrace_frames.h"
#include "common/progress.h"

/* False at the end of the walk. The gap that --stop-on makes leaves the frames open. */
static bool take_item(struct show *show, struct thread_walk *walk, const struct dstrace_item *item)
{
	if (item->type == DSTRACE_ITEM_BRANCHES) {
		walk->item = *item;
		/* With --kernel, a thread's trace goes on while it dies. */
		if (walk->moment && walk->moment->kind == DSTRACE_MOMENT_LOOK)
			walk->moment = NULL;
	} else if (item->type == DSTRACE_ITEM_MOMENT) {
		if (item->moment->kind != DSTRACE_MOMENT_FAULT &&
		    item->moment->register_mask & 1 << DSTRACE_REG_IP)
			walk->moment = item->moment;
		return item->moment != walk->until;
	} else if (item->type == DSTRACE_ITEM_GAP) {
		if (item->loss == DSTRACE_LOSS_STOPPED)
			return true;
		if (item->cause)
			cli_warn_once(NULL, item->cause);
		if (dstrace_loss_info(item->loss)->lost_data)
			walk->gap = *item;
	}
	if (walk->take)
		walk->take(walk->context, item);
	return !dstrace_calls_feed(show->tracker.calls, item, show_first_error(show));
}

void backtrace_walk(struct show *show, struct thread_walk *walk)
{
	const struct dstrace_cursor_options options = { .size = sizeof(options),
							.thread = walk->thread,
							.moments = true };
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;

	/* Only the final stack counts, so the second rewind forgets what an earlier pass learned.
	 */
	dstrace_calls_rewind(show->tracker.calls, NULL, NULL);
	dstrace_calls_rewind(show->tracker.calls, NULL, NULL);
	if (dstrace_cursor_open(show->trace, &options, &cursor, show_first_error(show)))
		return;
	while (dstrace_cursor_next(cursor, &item, show_first_error(show)) > 0) {
		progress_update(cursor);
		if (!take_item(show, walk, item))
			break;
	}
	dstrace_cursor_close(cursor);
	progress_clear();
	if (walk->item.thread)
		walk->stack = dstrace_calls_stack(show->tracker.calls, &walk->item);
	if (walk->stack && !walk->stack->depth)
		walk->stack = NULL;
}

static const struct dstrace_moment *fatal_moment(const struct dstrace_trace *trace,
						 const struct dstrace_thread *thread)
{
	const struct dstrace_moment *moment;

	for (size_t i = 0; (moment = dstrace_trace_moment(trace, i)); i++) {
		if (moment->thread == thread && moment->kind == DSTRACE_MOMENT_FATAL)
			break;
	}
	return moment;
}

/* False if there is no frame. */
static bool print(struct show *show, struct dstrace_item item,
		  const struct backtrace_sources *sources, size_t lines, bool brief)
{
	struct backtrace backtrace;

	backtrace_gather(show, sources, &backtrace);
	backtrace.lines = lines;
	backtrace.brief = brief;
	if (backtrace.depth) {
		show->printer.threads[item.thread->index].open_fault = backtrace.fault;
		show->options->format->calls->backtrace(&show->printer, &item, &backtrace);
		/* No time was printed, so the branches that follow must print theirs. */
		item.time = 0;
		printer_note_printed(&show->printer, &item);
	}
	free(backtrace.frames);
	return backtrace.depth;
}

static void print_last(struct show *show, const struct dstrace_thread *thread, uint64_t ip,
		       size_t lines, bool brief)
{
	struct thread_walk walk = {
		.thread = thread,
		.item = { .size = sizeof(walk.item), .cpu = -1, .thread_name = thread->name },
	};
	struct backtrace_sources sources;

	backtrace_walk(show, &walk);
	sources =
		(struct backtrace_sources){ thread, walk.stack, walk.item.space, ip, walk.moment };
	walk.item.thread = thread;
	/* The gap is why there is no stack. The last branches or the calls show it too. */
	if (!print(show, walk.item, &sources, lines, brief) && walk.gap.thread &&
	    !show->options->last && !show->options->calls)
		printer_print_item(&show->printer, &walk.gap);
}

void backtrace_print(struct show *show, const struct dstrace_thread *thread, uint64_t ip)
{
	print_last(show, thread, ip, show->options->frames, false);
}

void backtrace_print_brief(struct show *show, const struct dstrace_thread *thread, uint64_t ip,
			   size_t lines)
{
	print_last(show, thread, ip, lines, true);
}

void backtrace_print_stack(struct show *show, const struct dstrace_item *item,
			   const struct dstrace_stack *stack, uint64_t ip, size_t lines)
{
	const struct backtrace_sources sources = { item->thread, stack, item->space, ip, NULL };

	print(show, *item, &sources, lines, true);
}

bool backtrace_print_cause(struct show *show, const struct dstrace_thread *thread)
{
	const struct dstrace_moment *fault = show->printer.threads[thread->index].open_fault;
	const struct dstrace_moment *fatal = fatal_moment(show->trace, thread);
	struct output *out = &show->printer.out;

	if (!fault && !fatal)
		return false;
	output_printf(out, "dstrace: thread %d (", thread->tid);
	print_name(out, thread->name, escape_for_terminal);
	output_printf(out, ") ");
	cause_print(&show->printer, fault, fatal);
	return true;
}
