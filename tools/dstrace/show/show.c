// SPDX-License-Identifier: GPL-2.0
/* Reads a trace, applies the filters, and sends its items to the view that the options choose. */
#include <errno.h>
#include <stdlib.h>

#include "backtrace.h"
#include "branch_stack.h"
#include "call_tree.h"
#include "common/input.h"
#include "common/progress.h"
#include "fold.h"
#include "listing.h"
#include "show.h"
#include "source_files.h"

/* The last lines of most threads need no more branches than this, and PT is slow to decode. */
#define SHORT_END 512

static void take_each_branch(struct show *show, const struct dstrace_item *item)
{
	uint64_t *last_target = &show->printer.threads[item->thread->index].last_target;

	for (size_t i = 0; i < item->count; *last_target = item->branches[i++].to) {
		const struct dstrace_branch *branch = &item->branches[i];

		if (!filter_branch(&show->filter, show->tracker.symbols, item->space, branch))
			show->filtered = true;
		else if (show->options->fold)
			fold_add(show, item, branch, *last_target);
		else
			listing_print_branch(show, item, branch, *last_target);
	}
}

static void take_each_sample(struct show *show, const struct dstrace_item *item)
{
	struct dstrace_item single = *item;

	fold_flush(show);
	single.count = 1;
	for (; single.samples < item->samples + item->count; single.samples++) {
		const struct dstrace_branch at = { single.samples->ip, single.samples->ip, 0 };
		bool passes = filter_branch(&show->filter, show->tracker.symbols, item->space, &at);

		show->filtered |= !passes;
		if (item->branch_stack_kind)
			branch_stack_print(show, &single, passes);
		else if (passes)
			printer_print_item(&show->printer, &single);
	}
}

static void take_item(struct show *show, const struct dstrace_item *item)
{
	bool one_by_one = !show_is_plain(show->options);

	if (item->type == DSTRACE_ITEM_GAP)
		show->printer.threads[item->thread->index].last_target = 0;
	if (!filter_thread(&show->filter, item->thread))
		show->filtered = true;
	else if (one_by_one && item->type == DSTRACE_ITEM_BRANCHES)
		take_each_branch(show, item);
	else if (item->type == DSTRACE_ITEM_SAMPLES && (one_by_one || item->branch_stack_kind))
		take_each_sample(show, item);
	else if (show->options->fold)
		fold_add(show, item, NULL, 0);
	else
		printer_print_item(&show->printer, item);
}

static void take_items(struct show *show, const struct dstrace_cursor_options *options)
{
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;

	if (show->printer.out.failure ||
	    dstrace_cursor_open(show->trace, options, &cursor, show_first_error(show)))
		return;
	while (!show->printer.out.failure &&
	       dstrace_cursor_next(cursor, &item, show_first_error(show)) > 0) {
		progress_update(cursor);
		take_item(show, item);
	}
	dstrace_cursor_close(cursor);
}

static bool take_short_end(struct show *show, struct dstrace_cursor_options options)
{
	if (!show->options->fold || !show->options->lines || options.last <= SHORT_END)
		return false;
	options.last = SHORT_END;
	take_items(show, &options);
	return fold_has_enough(show);
}

/* Of one thread, or of all if @thread is NULL. */
static void print_items(struct show *show, const struct dstrace_thread *thread)
{
	struct dstrace_cursor_options options = {
		.size = sizeof(options),
		.thread = thread,
		.last = show->options->last,
		.switches = show->options->switches,
		.untimed = show->options->format->untimed,
	};

	if (show->options->calls) {
		call_tree_print(show, &options);
		return;
	}
	if (!take_short_end(show, options))
		take_items(show, &options);
	fold_flush(show);
}

static void print_thread(struct show *show, const struct dstrace_thread *thread, bool final)
{
	const struct show_options *options = show->options;

	if (options->stacks || (final && options->final_stack))
		backtrace_print(show, thread, final ? options->final_ip : 0);
	if (options->last || options->calls)
		print_items(show, thread);
}

/* With @final only the thread of final_tid, and without it all the others. */
static void print_each_thread(struct show *show, bool final)
{
	const struct dstrace_thread *thread;
	pid_t final_tid = show->options->final_tid;

	for (size_t i = 0; (thread = dstrace_trace_thread(show->trace, i)); i++) {
		if (final == (final_tid && thread->tid == final_tid) &&
		    filter_thread(&show->filter, thread))
			print_thread(show, thread, final);
	}
}

static void print_trace(struct show *show)
{
	const struct show_format *format = show->options->format;

	if (format->begin)
		format->begin(&show->printer);
	if (show->options->view) {
		show->options->view(show, show->options->view_context);
	} else if (show->options->last || show->options->calls || show->options->stacks) {
		print_each_thread(show, false);
		print_each_thread(show, true);
		call_tree_print_fibers(show);
	} else {
		print_items(show, NULL);
	}
	dstrace_trace_check(show->trace, show_first_error(show));
	if (format->end)
		format->end(&show->printer, !show->error.code);
	progress_clear();
	output_flush(&show->printer.out);
	if (show->options->calls && show->tracker.too_deep)
		cli_message("calls more than %d deep are counted as part of their callers",
			    DSTRACE_CALLS_MAX_DEPTH);
}

static int report_outcome(const struct show *show)
{
	int failure = show->printer.out.failure;

	if (failure == EPIPE)
		return EXIT_SUCCESS;
	if (failure)
		cli_output_failed(failure);
	else if (show->error.code)
		cli_message("%s", show->error.message);
	else if (!show->printer.previous.thread && show->filtered)
		cli_message(
			"nothing in the trace matches; a part of a name needs wildcards, as in '*part*'");
	else if (!show->printer.previous.thread && !show->options->view)
		input_explain_nothing(show->trace, false);
	return failure || show->error.code ? EXIT_FAILURE : EXIT_SUCCESS;
}

int show_trace(struct dstrace_trace *trace, const struct show_options *options, int fd)
{
	struct printed_thread *threads =
		calloc(dstrace_trace_info(trace)->threads + 1, sizeof(*threads));
	struct show *show = calloc(1, sizeof(*show));
	int status = EXIT_FAILURE;

	if (!threads || !show) {
		cli_message("out of memory");
		goto out_free;
	}
	show->trace = trace;
	show->options = options;
	show->error.size = sizeof(show->error);
	show->printer.trace = trace;
	show->printer.threads = threads;
	show->printer.backend = input_backend(trace);
	show->printer.options = options;
	show->printer.labels.write = options->format->label;
	show->printer.out.fd = fd;
	show->printer.out.threaded = options->threaded;
	show->printer.palette = terminal_palette(fd);
	show->filter = options->filter;
	show->tracker = (struct call_tracker){ .trace = trace,
					       .filter = &show->filter,
					       .failure = &show->printer.out.failure };
	if (!input_open_symbols(trace, &show->tracker.symbols, &show->error) &&
	    !dstrace_calls_open(show->tracker.symbols, &show->tracker.calls, &show->error)) {
		show->printer.labels.symbols = show->tracker.symbols;
		print_trace(show);
	}
	status = report_outcome(show);
	free(show->fold);
	source_files_free(show->sources);
	filter_free(&show->filter);
	labels_free(&show->printer.labels);
	call_tracker_close(&show->tracker);
	dstrace_symbols_close(show->tracker.symbols);
out_free:
	free(show);
	free(threads);
	return status;
}
