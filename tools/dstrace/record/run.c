// SPDX-License-Identifier: GPL-2.0
/* dstrace run: records with a flight recorder, and prints how the command ended. */
#include <stdlib.h>
#include <unistd.h>

#include "interrupted.h"
#include "recording.h"
#include "report/report.h"
#include "run.h"
#include "show/fold.h"
#include "show/show.h"
#include "summary.h"
#include "until_fail.h"

static bool print_last_branches(struct recording *recording, struct dstrace_trace *trace)
{
	const struct dstrace_recorder_status *status = dstrace_recorder_status(recording->recorder);
	struct record_options *options = &recording->options;
	bool shown;

	options->show.final_tid = status->stopped_tid ?: status->fatal_tid ?: recording->supervisor.child;
	if (options->show.format->for_people && !recording->backend->has_samples) {
		options->show.fold = true;
		/* So few branches seldom span two of emulation's times. */
		options->show.hides_times =
			dstrace_trace_info(trace)->flags & DSTRACE_TRACE_EMULATED;
		options->show.last = options->show.lines ? FOLD_WINDOW / 2 : options->show.last;
		options->show.final_stack = status->stopped_tid || status->fatal_signal;
		options->show.final_ip = status->stopped_tid ? 0 : status->fatal_ip;
	}
	shown = show_trace(trace, &options->show, STDERR_FILENO) == EXIT_SUCCESS;
	if (options->show.format->for_people)
		summary_print_crash(status, trace);
	return shown;
}

static bool print_report(const struct recording *recording, struct dstrace_trace *trace)
{
	const struct supervisor *supervisor = &recording->supervisor;
	const struct witness witness = {
		.recorder = dstrace_recorder_status(recording->recorder),
		.pid = supervisor->done ? supervisor->child : 0,
		.status = supervisor->child_status,
	};

	return report_print(trace, &witness, STDERR_FILENO) == EXIT_SUCCESS;
}

static bool print_end(struct recording *recording)
{
	struct dstrace_trace *trace = recording_read_back(
		recording, recording->options.output ? recording->name : "the flight recording");
	bool printed;

	if (!trace)
		return false;
	if (interrupted_applies(recording))
		printed = interrupted_print(recording, trace);
	else if (recording->options.wants_report && !recording->backend->has_samples)
		printed = print_report(recording, trace);
	else
		printed = print_last_branches(recording, trace);
	dstrace_trace_close(trace);
	return printed;
}

static int run(int argc, char **argv)
{
	static struct recording recording = { .reads_back = true };

	record_options_parse(&recording.options, argc, argv, false);
	interrupted_watch(&recording);
	if (!recording_prepare(&recording))
		return recording.failure_status;
	if (recording.options.until_fail)
		return until_fail_run(&recording, argv, print_end);
	return recording_make(&recording, argv, print_end);
}

const struct command run_command = {
	.name = "run",
	.summary = "run a command, and show how it crashed or where it hangs",
	.help = "Usage: dstrace run [OPTIONS] (-- COMMAND [ARGUMENT...] | -p PID)\n"
		"\n"
		"Runs COMMAND under a flight recorder, and exits with its status. When it ends, prints\n"
		"one screen on standard error: for each task that crashed, the call stack and the last\n"
		"source lines of its own code, with loops and calls of the system's libraries folded.\n"
		"Ctrl-C, SIGTERM or --timeout prints where each thread is, and who waits for whom.\n"
		"\n"
		"  -p, --pid PID        print that for a running process, and leave it as it was\n"
		"  --until-fail N       repeat COMMAND up to N times, keep the recordings of the first\n"
		"                       failure and of a pass, and print where the two part\n"
		"  --last N             instead of the report, the last N branches of every thread\n"
		"  --format FORMAT      text (the default), raw or json\n"
		"  --switches           also when and why each thread left a CPU and came back\n"
		"  --registers          also the registers of each sample\n"
		"  -o, --output FILE    keep the recording too\n" RECORD_OPTIONS_HELP "\n"
		"Examples:\n"
		"  dstrace run -- ./crash\n"
		"  dstrace run --last 200 -o crash.data -- ./server --port 8080\n",
	.run = run,
};
