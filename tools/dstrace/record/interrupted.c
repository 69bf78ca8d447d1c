// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hang/hang.h"
#include "interrupted.h"
#include "show/show.h"

static void view(struct show *show, void *context)
{
	const struct recording *recording = context;
	const struct supervisor *supervisor = &recording->supervisor;
	struct output *out = &show->printer.out;
	bool found = hang_print(show, supervisor->interrupt ?: -1);

	if (!supervisor->child)
		output_printf(out, "dstrace: process %d is left as it was", recording->options.pid);
	else if (supervisor->timed_out)
		output_printf(out,
			      "dstrace: the command timed out after %.10g s, and is being ended",
			      supervisor->timeout_ms / 1000.0);
	else
		output_printf(out, "dstrace: interrupted by SIG%s%s",
			      sigabbrev_np(supervisor->interrupt),
			      supervisor->done ? "" : "; the command goes on, and is still traced");
	output_printf(out, "%s\n", found ? "" : "; no thread was left to look at");
}

bool interrupted_print(struct recording *recording, struct dstrace_trace *trace)
{
	const struct show_options options = { .format = recording->options.show.format,
					      .view = view,
					      .view_context = recording };

	return show_trace(trace, &options, STDERR_FILENO) == EXIT_SUCCESS;
}

/* The command may have a use for the signal, and may yet crash, so its trace is not ended. */
static void print_meanwhile(void *context)
{
	struct recording *recording = context;
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct dstrace_trace *trace;

	if (dstrace_recorder_snapshot(recording->recorder, 0, &trace, &error)) {
		cli_message("%s", error.message);
		return;
	}
	interrupted_print(recording, trace);
	dstrace_trace_close(trace);
}

static bool wants_report(const struct record_options *options)
{
	return options->show.format->for_people && options->show.lines;
}

void interrupted_watch(struct recording *recording)
{
	if (wants_report(&recording->options))
		recording->supervisor.outlived = print_meanwhile;
}

bool interrupted_applies(const struct recording *recording)
{
	const struct dstrace_recorder_status *status = dstrace_recorder_status(recording->recorder);
	const struct supervisor *supervisor = &recording->supervisor;
	bool crashed =
		supervisor->child ? status->fatal_pid == supervisor->child : status->fatal_signal;

	return wants_report(&recording->options) && !crashed && !status->stopped_tid &&
	       (supervisor->interrupt || supervisor->timed_out);
}
