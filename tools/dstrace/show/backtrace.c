// SPDX-License-Identifier: GPL-2.0
/* Follows a thread's calls to the end of its trace, and hands the frames left to the format. */
#include <stdlib.h>

#include "backtrace.h"

struct thread_end {
	struct dstrace_item item; /* the last with branches */
	struct dstrace_item gap;  /* the last that lost branches */
};

static void take_item(void *context, const struct dstrace_item *item)
{
	struct thread_end *end = context;

	if (item->type == DSTRACE_ITEM_BRANCHES)
		end->item = *item;
	else if (item->type == DSTRACE_ITEM_GAP && dstrace_loss_info(item->loss)->lost_data)
		end->gap = *item;
}

/*
 * A caller is at its call, and the innermost function at @ip, whose location is @location. Where
 * neither is known, the frame's own address stands in.
 */
static struct backtrace_frame frame_at(const struct dstrace_stack *stack, size_t index, uint64_t ip,
				       const struct dstrace_location *location)
{
	const struct dstrace_frame *frame = dstrace_stack_frame(stack, index);
	const struct dstrace_frame *callee = dstrace_stack_frame(stack, index + 1);
	struct backtrace_frame shown = { frame->address, frame->location, frame->entry,
					 frame->guessed, frame->depth_guessed };

	if (!callee && !stack->too_deep) {
		shown.address = ip;
		shown.location = location;
	} else if (callee && callee->site_location) {
		shown.address = callee->site;
		shown.location = callee->site_location;
	}
	return shown;
}

static void print_stack(struct show *show, const struct thread_end *end,
			const struct dstrace_stack *stack, uint64_t ip)
{
	const struct dstrace_location *location =
		dstrace_symbols_find(show->tracker.symbols, end->item.space, ip);
	struct backtrace_frame *frames = calloc(stack->depth, sizeof(*frames));
	const struct backtrace backtrace = {
		.frames = frames,
		.depth = stack->depth,
		.too_deep = stack->too_deep,
		.whole = stack->whole,
	};

	if (location && frames) {
		for (size_t i = 0; i < stack->depth; i++)
			frames[i] = frame_at(stack, i, ip, location);
		show->options->format->calls->backtrace(&show->printer, &end->item, &backtrace);
	} else {
		show->printer.out.failure = ENOMEM;
	}
	free(frames);
}

void backtrace_print(struct show *show, const struct dstrace_thread *thread, uint64_t ip)
{
	const struct dstrace_cursor_options options = { .size = sizeof(options), .thread = thread };
	const struct dstrace_stack *stack;
	struct thread_end end = { 0 };

	show->tracker.context = &end;
	show->tracker.item = take_item;
	/* Only the final stack counts, and for that the first pass would add nothing. */
	show->tracker.look_ahead = 1;
	show->tracker.stays_at_stop = true;
	call_tracker_run(&show->tracker, &options, show_first_error(show));
	show->tracker.context = NULL;
	stack = end.item.thread ? dstrace_calls_stack(show->tracker.calls, &end.item) : NULL;
	if (!stack || !stack->depth) {
		/* The gap is why there is no stack. The last branches or the calls show it too. */
		if (end.gap.thread && !show->options->last && !show->options->calls)
			printer_print_item(&show->printer, &end.gap);
		return;
	}
	print_stack(show, &end, stack, ip ?: stack->address);
	/* No time was printed, so the branches that follow must print theirs. */
	end.item.time = 0;
	printer_note_printed(&show->printer, &end.item);
}
