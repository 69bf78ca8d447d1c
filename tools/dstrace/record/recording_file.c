// SPDX-License-Identifier: GPL-2.0
/* Chooses where a recording is written, and says if it was moved or ran out of room. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include "common/cli.h"
#include "output_file.h"
#include "recording_file.h"

/* The library knows nothing of what the descriptor that it has been given is. */
void recording_file_advise(const struct recording *recording)
{
	if (recording->in_tmpdir)
		cli_message("the trace is kept in %s; set TMPDIR to another folder",
			    output_file_folder());
}

int recording_file_open(struct recording *recording, char **argv)
{
	const struct record_options *options = &recording->options;
	struct dstrace_writer_options settings = {
		.size = sizeof(settings),
		.command_line = argv,
		.max_size = options->max_size,
		.compress = options->compress,
	};

	dstrace_recorder_describe(recording->recorder, &settings);
	recording->backend = dstrace_kind_info(settings.kind);
	(void)snprintf(recording->name, sizeof(recording->name), "%s",
		       options->output
			       ?: options->to_stdout ? "standard output"
						     : "the recording");
	if (options->output)
		return dstrace_writer_open(options->output, &settings, &recording->writer,
					   &recording->error);
	recording->file = options->to_stdout ? output_file_reopen(recording->pipe) : -1;
	if (recording->file < 0 && (recording->keeps_no_file || options->to_stdout)) {
		recording->file = output_file_temporary(&recording->error);
		if (recording->file < 0)
			return recording->error.code;
		recording->in_tmpdir = true;
	} else if (recording->file < 0) {
		recording->file = memfd_create("dstrace", MFD_CLOEXEC);
	}
	return dstrace_writer_open_fd(recording->file, &settings, &recording->writer,
				      &recording->error);
}

static void tell_of_room(struct recording *recording, const struct dstrace_writer_status *file)
{
	bool ended = dstrace_recorder_status(recording->recorder)->no_room;
	bool on_disk = file->limit == DSTRACE_LIMIT_DISK || file->limit == DSTRACE_LIMIT_QUOTA;

	if (!file->limit)
		return;
	if (ended)
		cli_message("stopped tracing, and %s is whole up to there: %s", recording->name,
			    file->limit_reason);
	else if (recording->options.recorder.last)
		cli_message("%s has only the newest part of what was kept: %s", recording->name,
			    file->limit_reason);
	else
		cli_message("%s lacks some of its code or names: %s", recording->name,
			    file->limit_reason);
	if (on_disk)
		recording_file_advise(recording);
	recording->lacked_space = ended && file->limit != DSTRACE_LIMIT_MAX_SIZE;
}

int recording_file_finish(struct recording *recording, struct dstrace_error *error)
{
	int result = dstrace_writer_finish(recording->writer, error);
	const struct dstrace_writer_status *file = dstrace_writer_status(recording->writer);

	if (file->moved_to)
		cli_message("%s was %s while it was being written; the recording is in %s",
			    recording->name, file->rescued ? "removed or replaced" : "moved",
			    file->moved_to);
	else if (file->rescued)
		cli_message("%s was removed while it was being written, and has been put back",
			    recording->name);
	if (file->moved_to)
		(void)snprintf(recording->name, sizeof(recording->name), "%s", file->moved_to);
	if (error && !result)
		tell_of_room(recording, file);
	/* Whatever is at the path by the time that run reads it, this is what was recorded. */
	if (recording->options.output)
		recording->file = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	return result;
}
