// SPDX-License-Identifier: GPL-2.0
/*
 * Each run is recorded whole, since runs can only be compared from their start. The recordings have
 * no names until the end, so that the command meets the same folder each time.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/cli.h"
#include "diff/diff_brief.h"
#include "output_file.h"
#include "same_input.h"
#include "show/show_format.h"
#include "until_fail.h"

struct kept_run {
	uint64_t number; /* from 1; 0 for none */
	int file;
	int status;
	pid_t crashed;
	char path[PATH_MAX];
};

struct series {
	struct recording recording; /* the current run; first, for finish() */
	bool (*report)(struct recording *recording);
	uint64_t runs; /* that have ended by themselves */
	bool finished; /* the current one was recorded */
	int signal;    /* that ends the series, or 0 */
	pid_t crashed;
	struct kept_run passed, failed;
};

static bool finish(struct recording *recording)
{
	struct series *series = (struct series *)recording;
	const struct supervisor *supervisor = &recording->supervisor;
	bool fails = supervisor->timed_out || (supervisor->done && supervisor->child_status);

	series->crashed = dstrace_recorder_status(recording->recorder)->fatal_tid;
	series->finished = !(fails || supervisor->ended_by) || series->failed.number ||
			   series->report(recording);
	return series->finished;
}

/* One that has come since the last run. */
static int pending_signal(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (int signal = 1; signal < SIGRTMIN; signal++) {
		if (supervisor_asks_to_end(signal) && sigismember(&pending, signal))
			return signal;
	}
	return 0;
}

/* Returns the exit status of the run. */
static int run_once(struct series *series, const struct recording *model, char **argv)
{
	struct recording *recording = &series->recording;
	struct kept_run *kept;
	int status;

	*recording = *model;
	recording->supervisor.context = recording;
	recording->options.repeated = series->runs;
	series->finished = false;
	status = recording_make(recording, argv, finish);
	series->signal = recording->supervisor.ended_by;
	series->finished &= !recording->lacked_space;
	if (!series->finished || series->signal)
		return status;
	series->runs++;
	kept = status ? &series->failed : &series->passed;
	if (status && kept->number) {
		close(recording->file);
		return status;
	}
	/* The latest pass is the most like the failure, since a first run may fill caches. */
	if (kept->number)
		close(kept->file);
	*kept = (struct kept_run){ .number = series->runs,
				   .file = recording->file,
				   .status = status,
				   .crashed = series->crashed };
	if (status && !series->passed.number && series->runs < model->options.until_fail)
		cli_message(
			"the first run failed; looking for one that passes, to compare it with");
	return status;
}

/* Never opens a file that is there: the name gets a number instead. */
static int create(char path[PATH_MAX], const char *stem, const char *ending)
{
	int fd = -1;

	errno = EEXIST;
	for (unsigned int n = 1; fd < 0 && errno == EEXIST; n++) {
		char number[16] = "";

		if (n > 1)
			(void)snprintf(number, sizeof(number), "-%u", n);
		if (snprintf(path, PATH_MAX, "%s%s%s", stem, number, ending) >= PATH_MAX)
			errno = ENAMETOOLONG;
		else
			fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	}
	return fd;
}

/* The name is @output with @suffix, or else @stem. False after a message. */
static bool save(struct kept_run *run, const char *output, const char *suffix, const char *stem)
{
	int fd = output ? create(run->path, output, suffix) : create(run->path, stem, ".data");
	char elsewhere[PATH_MAX];

	/* A rare failure is too valuable to lose. */
	if (fd < 0) {
		cli_message("cannot create %s: %s", run->path, strerror(errno));
		(void)snprintf(elsewhere, sizeof(elsewhere), "%s/%s", output_file_folder(), stem);
		fd = create(run->path, elsewhere, ".data");
	}
	if (fd < 0)
		cli_message("cannot create %s: %s", run->path, strerror(errno));
	else if (output_file_send(run->file, fd, false))
		return true;
	else
		unlink(run->path);
	return false;
}

static bool conclude(struct series *series, const struct record_options *options)
{
	struct kept_run *passed = &series->passed, *failed = &series->failed;

	if (!save(failed, options->output, "", "dstrace-fail"))
		return false;
	cli_message("run %" PRIu64 " failed with status %d, and is recorded in %s", failed->number,
		    failed->status, failed->path);
	if (!passed->number) {
		cli_message("no run of %" PRIu64 " passed, so there is none to compare it with",
			    series->runs);
		return true;
	}
	if (!save(passed, options->output, ".pass", "dstrace-pass"))
		return false;
	cli_message("run %" PRIu64 " passed, and is recorded in %s", passed->number, passed->path);
	if (options->show.format->for_people) {
		sigprocmask(SIG_SETMASK, &series->recording.supervisor.original_mask, NULL);
		diff_print_brief(passed->path, failed->path, failed->crashed);
	}
	return true;
}

int until_fail_run(struct recording *model, char **argv, bool (*report)(struct recording *))
{
	const struct record_options options = model->options;
	static struct series series;
	struct same_input input;
	bool going = same_input_open(&input);
	int status = EXIT_DSTRACE_FAILED;

	series.report = report;
	model->keeps_no_file = true;
	model->options.output = NULL;
	model->options.recorder.last = model->options.recorder.history = 0;
	model->options.emulated_history = 0;
	while (going && !series.signal && series.runs < options.until_fail &&
	       !(series.passed.number && series.failed.number)) {
		going = same_input_begin_run(&input);
		status = going ? run_once(&series, model, argv) : EXIT_DSTRACE_FAILED;
		if (going && !same_input_end_run(&input)) {
			status = EXIT_DSTRACE_FAILED;
			going = false;
		}
		going &= series.finished;
		series.signal = series.signal ?: pending_signal();
	}
	if (series.signal)
		cli_message("stopped by SIG%s after %" PRIu64 " whole run%s%s",
			    sigabbrev_np(series.signal), series.runs, plural(series.runs, "s"),
			    series.failed.number ? "" : ", with no failure");
	if (series.failed.number)
		return conclude(&series, &options) ? series.failed.status : EXIT_DSTRACE_FAILED;
	if (series.signal)
		return 128 + series.signal;
	if (going)
		cli_message("no run of %" PRIu64 " failed, so no recording is kept", series.runs);
	return status;
}
