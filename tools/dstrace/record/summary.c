// SPDX-License-Identifier: GPL-2.0
/* Reports the gaps of a finished trace, and the signal and the place of a crash. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <dstrace/symbols.h>

#include "common/cli.h"
#include "print/labels.h"
#include "summary.h"

void summary_print_losses(const struct dstrace_recorder_status *status)
{
	if (status->awaits_start && status->start_hits)
		cli_message(
			"nothing was recorded: the place of --start-on was reached only %" PRIu64
			" time%s",
			status->start_hits, plural(status->start_hits, "s"));
	else if (status->awaits_start)
		cli_message("nothing was recorded: the place of --start-on was never reached");
	if (status->range_extra)
		cli_message(
			"the code of --range is in more pieces than this CPU has ranges, so the %" PRIu64
			" bytes between them were traced too; 'dstrace show --function' leaves those out",
			status->range_extra);
	if (status->started_tid)
		cli_message("the trace begins where thread %d reached the start",
			    status->started_tid);
	if (status->stopped_tid)
		cli_message("the trace ends where thread %d reached a stop", status->stopped_tid);
	if (status->gaps)
		cli_message("the trace has %" PRIu64 " gap%s, each shown with its reason; "
			    "a larger --buffer helps against ring-full",
			    status->gaps, plural(status->gaps, "s"));
	if (status->privileged)
		cli_message("the trace of %" PRIu64 " task%s ended at an exec that gained "
			    "privilege; start such a program as its owner",
			    status->privileged, plural(status->privileged, "s"));
	if (status->untraced)
		cli_message("%" PRIu64 " new thread%s ran untraced: %s", status->untraced,
			    plural(status->untraced, "s"), status->untraced_reason);
}

static const struct dstrace_thread *find_thread(struct dstrace_trace *trace, pid_t tid)
{
	for (size_t i = dstrace_trace_info(trace)->threads; i--;) {
		if (dstrace_trace_thread(trace, i)->tid == tid)
			return dstrace_trace_thread(trace, i);
	}
	return NULL;
}

static const struct dstrace_space *last_space(struct dstrace_trace *trace,
					      const struct dstrace_thread *thread)
{
	struct dstrace_cursor_options options = {
		.size = sizeof(options),
		.thread = thread,
		.last = 1,
	};
	const struct dstrace_space *space = NULL;
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;

	if (dstrace_cursor_open(trace, &options, &cursor, NULL))
		return NULL;
	while (dstrace_cursor_next(cursor, &item, NULL) > 0) {
		if (item->type == DSTRACE_ITEM_BRANCHES)
			space = item->space;
	}
	dstrace_cursor_close(cursor);
	return space;
}

static void describe_location(char *text, size_t size, const struct dstrace_location *location)
{
	const char *slash = location->file ? strrchr(location->file, '/') : NULL;

	if (!location->object)
		snprintf(text, size, ", where no code is mapped");
	else if (!location->function)
		snprintf(text, size, " in %s", location->object);
	else if (!location->file)
		snprintf(text, size, " in %s+%#" PRIx64, offset_base(location),
			 location->function_offset);
	else
		snprintf(text, size, " in %s+%#" PRIx64 " at %s:%u", offset_base(location),
			 location->function_offset, slash ? slash + 1 : location->file,
			 location->line);
}

void summary_print_crash(const struct dstrace_recorder_status *status, struct dstrace_trace *trace)
{
	const struct dstrace_symbols_options options = { .size = sizeof(options) };
	const struct dstrace_thread *thread = find_thread(trace, status->fatal_tid);
	const struct dstrace_location *location = NULL;
	struct dstrace_symbols *symbols = NULL;
	char where[512] = "";

	if (!status->fatal_signal || !thread)
		return;
	if (!dstrace_symbols_open(trace, &options, &symbols, NULL))
		location =
			dstrace_symbols_find(symbols, last_space(trace, thread), status->fatal_ip);
	if (location)
		describe_location(where, sizeof(where), location);
	cli_message("thread %d (%s) was killed by SIG%s at 0x%" PRIx64 "%s", thread->tid,
		    thread->name, sigabbrev_np(status->fatal_signal), status->fatal_ip, where);
	dstrace_symbols_close(symbols);
}
