// SPDX-License-Identifier: GPL-2.0
/* The call stack at the end of a thread's trace, innermost first as in a debugger. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "repeats.h"
#include "show_state.h"

#define NAME_COLUMNS 40

struct backtrace {
	struct printer *printer;
	struct dstrace_item item; /* the last with branches */
	bool whole;		  /* the trace began when the thread did, and has no gap */
	const struct dstrace_stack *stack;
	uint64_t ip;
	const struct dstrace_location *location;
	size_t number; /* of the next line */
};

/* Where a frame has got to. */
struct position {
	uint64_t address;
	const struct dstrace_location *location;
	enum dstrace_entry entry;
};

static void take_item(void *context, const struct dstrace_item *item)
{
	struct backtrace *trace = context;

	if (item->type == DSTRACE_ITEM_BRANCHES)
		trace->item = *item;
	else if (item->type == DSTRACE_ITEM_GAP)
		trace->whole = false;
}

static struct position position_of(const struct backtrace *trace, size_t index)
{
	const struct dstrace_frame *frame = dstrace_stack_frame(trace->stack, index);
	const struct dstrace_frame *callee = dstrace_stack_frame(trace->stack, index + 1);

	if (!callee && !trace->stack->too_deep)
		return (struct position){ trace->ip, trace->location, frame->entry };
	if (callee && callee->site_location)
		return (struct position){ callee->site, callee->site_location, frame->entry };
	return (struct position){ frame->address, frame->location, frame->entry };
}

static void end_line(struct backtrace *trace, size_t columns, const char *file, unsigned int line,
		     const char *note)
{
	struct printer *printer = trace->printer;

	if (file) {
		output_printf(&printer->out, "%*s ",
			      columns < NAME_COLUMNS ? (int)(NAME_COLUMNS - columns) : 0, "");
		text_line_number(printer, file, line);
	}
	if (note)
		output_printf(&printer->out, "  %s(%s)%s", printer->palette->note, note,
			      printer->palette->plain);
	output_printf(&printer->out, "\n");
}

static char *begin_line(struct backtrace *trace, bool repeated)
{
	struct printer *printer = trace->printer;

	output_printf(&printer->out, "%c #%-3zu %s", repeated ? '|' : ' ', trace->number++,
		      printer->palette->function);
	return output_reserve(&printer->out, LABEL_MAX);
}

static size_t end_name(struct printer *printer, const char *start, char *end)
{
	output_commit(&printer->out, stpcpy(end, printer->palette->plain));
	return count_columns(start, end);
}

static void print_frame(struct backtrace *trace, size_t index, bool repeated)
{
	struct position at = position_of(trace, index);
	const struct dstrace_inlined *call = printer_inlined(trace->printer, at.location);
	const char *file = at.location->file;
	unsigned int line = at.location->line;
	char *start, *end;

	for (; call; call = call->outer) {
		start = begin_line(trace, repeated);
		end = put_name(start, call->function, escape_for_terminal);
		end_line(trace, end_name(trace->printer, start, end), file, line, "inlined");
		file = call->call_file;
		line = call->call_line;
	}
	start = begin_line(trace, repeated);
	end = put_function(start, at.location);
	if (!at.location->function && !at.location->has_offset)
		end = put_hex(put_literal(end, " "), at.address);
	else if (at.location->function && !file)
		end = put_hex(put_literal(end, "+"), at.location->function_offset);
	end_line(trace, end_name(trace->printer, start, end), file, line,
		 at.entry > DSTRACE_ENTRY_CALL && at.location->object ? show_entry_name(at.entry)
								      : NULL);
}

static void print_text(struct backtrace *trace, struct repeat_key *keys, size_t most)
{
	const struct palette *palette = trace->printer->palette;
	struct output *out = &trace->printer->out;
	size_t left = trace->stack->depth;
	char count[COUNT_ROOM];

	for (size_t i = 0; i < left; i++)
		keys[i] = (struct repeat_key){ position_of(trace, i).address, 0 };
	text_heading(trace->printer, &trace->item);
	output_printf(out, "  call stack, innermost first:\n");
	if (trace->stack->too_deep)
		output_printf(out, "  ... %s calls were too deep to follow\n",
			      format_count(count, trace->stack->too_deep));
	for (size_t shown = 0; left && shown < most;) {
		struct repeat repeat = repeat_at_end(keys, left);
		size_t first = trace->number;

		if (repeat.rounds > 1)
			output_printf(out, "%s×%s%s\n", palette->note,
				      format_count(count, repeat.rounds), palette->plain);
		for (size_t i = 1; i <= repeat.length; i++)
			print_frame(trace, left - i, repeat.rounds > 1);
		trace->number = first + (trace->number - first) * repeat.rounds;
		left -= repeat.length * repeat.rounds;
		shown += repeat.length;
	}
	if (left)
		output_printf(out, "  ... and %s more; 'dstrace show --stack' prints them all\n",
			      format_count(count, left));
	else if (!trace->whole)
		output_printf(out, "  ... earlier callers are not in the trace\n");
}

static void print_json(struct backtrace *trace)
{
	struct printer *printer = trace->printer;
	const char *comma = "";

	json_head(printer, "stack", &trace->item);
	output_printf(&printer->out, ",\"too_deep\":%" PRIu64 ",\"frames\":[",
		      trace->stack->too_deep);
	for (size_t i = trace->stack->depth; i--; comma = ",") {
		struct position at = position_of(trace, i);

		output_printf(&printer->out, "%s{\"by\":\"%s\"", comma, show_entry_name(at.entry));
		json_place(printer, "at", at.address, at.location);
		output_printf(&printer->out, "}");
	}
	output_printf(&printer->out, "]}");
}

void show_stack(struct show *show, const struct dstrace_thread *thread, uint64_t ip)
{
	const struct dstrace_cursor_options options = { .size = sizeof(options), .thread = thread };
	struct backtrace trace = { .printer = &show->printer, .whole = !thread->overwritten };
	struct repeat_key *keys;

	show->tracker.context = &trace;
	show->tracker.item = take_item;
	/* By the end, returns have revealed every caller that they ever will. */
	show->tracker.look_ahead = 1;
	call_tracker_run(&show->tracker, &options, show_first_error(show));
	show->tracker.context = NULL;
	if (!trace.item.thread)
		return;
	trace.stack = dstrace_calls_stack(show->tracker.calls, &trace.item);
	if (!trace.stack || !trace.stack->depth)
		return;
	trace.ip = ip ?: trace.stack->address;
	trace.location = dstrace_symbols_find(show->tracker.symbols, trace.item.space, trace.ip);
	keys = calloc(trace.stack->depth, sizeof(*keys));
	if (!trace.location || !keys)
		show->printer.out.failure = ENOMEM;
	else if (show->options->format == FORMAT_JSON)
		print_json(&trace);
	else
		print_text(&trace, keys, show->options->frames ?: SIZE_MAX);
	free(keys);
	trace.item.time = 0;
	show_printed(show, &trace.item);
	if (show->options->last && show->options->format == FORMAT_TEXT)
		output_printf(&show->printer.out, "  last branches, oldest first:\n");
}
