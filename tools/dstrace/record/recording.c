// SPDX-License-Identifier: GPL-2.0
/* Starts a recording, copies the rings until its target ends, and finishes it. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <dstrace/files.h>

#include "common/cli.h"
#include "common/file_watcher.h"
#include "output_file.h"
#include "recording.h"
#include "recording_file.h"
#include "recording_start.h"
#include "summary.h"

/*
 * Opens /dev/null on each closed standard stream, so that the recording cannot get descriptor 2
 * and have messages written into it. With O_CLOEXEC, the traced command still finds them closed.
 */
static void occupy_closed_streams(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static void show_size(void *context)
{
	struct recording *recording = context;

	meter_update(&recording->meter, dstrace_writer_status(recording->writer)->bytes);
}

bool recording_prepare(struct recording *recording)
{
	recording->error.size = sizeof(recording->error);
	if (!recording->supervisor.tick && !recording->options.recorder.last &&
	    meter_begin(&recording->meter))
		recording->supervisor.tick = show_size;
	recording->supervisor.context = recording;
	recording->supervisor.timeout_ms = recording->options.timeout_ms;
	recording->supervisor.traces_cpus = recording->options.cpu_count;
	recording->failure_status = recording->options.command ? EXIT_DSTRACE_FAILED : EXIT_FAILURE;
	recording->pipe = recording->options.to_stdout ? output_file_take_stdout() : 0;
	if (recording->pipe < 0)
		return false;
	occupy_closed_streams();
	return supervisor_begin(&recording->supervisor);
}

static int record_trace(struct recording *recording, char **argv)
{
	struct dstrace_error *error = &recording->error;
	int result = recording_start(recording, argv), finished = 0, closed;
	struct dstrace_error not_kept = DSTRACE_ERROR_INIT;
	bool started = !result;

	if (!result && recording->warning.code)
		cli_message("%s", recording->warning.message);
	if (!result && !recording->options.command && !recording->options.timeout_ms)
		cli_message("recording; press Ctrl-C to stop");
	result = result
			 ?: supervisor_pump(&recording->supervisor, recording->recorder,
					    recording->writer, error);
	result = result ?: dstrace_recorder_finish(recording->recorder, recording->writer, error);
	meter_clear(&recording->meter);
	if (recording->writer)
		finished = recording_file_finish(recording, result ? NULL : error);
	if (!result && dstrace_writer_keep_files(recording->writer, &not_kept))
		cli_message("%s", not_kept.message);
	result = result ?: finished;
	closed = dstrace_writer_close(recording->writer, result ? NULL : error);
	/* Standard output may be the file itself. */
	if (!started && recording->options.to_stdout && recording->writer)
		return ftruncate(recording->file, 0) ? -errno : result;
	return result ?: closed;
}

int recording_make(struct recording *recording, char **argv, bool (*finish)(struct recording *))
{
	bool succeeded = !record_trace(recording, argv);
	int status;

	if (succeeded) {
		succeeded = (!recording->options.to_stdout ||
			     output_file_send(recording->file, recording->pipe,
					      recording->reads_back)) &&
			    finish(recording);
		summary_print_losses(dstrace_recorder_status(recording->recorder));
	} else {
		cli_message("%s", recording->error.message);
		if (recording->error.code == -ENOSPC || recording->error.code == -EDQUOT)
			recording_file_advise(recording);
	}

	/* After a failure, or with no more room, the command is still running, and now runs on
	 * untraced. */
	dstrace_recorder_close(recording->recorder);
	status = supervisor_exit_status(&recording->supervisor);
	return succeeded && !recording->lacked_space ? status : recording->failure_status;
}

struct dstrace_trace *recording_read_back(struct recording *recording, const char *name)
{
	struct dstrace_trace *trace;

	if (!dstrace_trace_open_fd(recording->file, name, &trace, &recording->error) &&
	    !dstrace_trace_watch_files(trace, &file_watcher, &recording->error))
		return trace;
	cli_message("%s", recording->error.message);
	dstrace_trace_close(trace);
	return NULL;
}
