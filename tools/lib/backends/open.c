// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The public calls that begin with a kind or a file. Each finds the backend, and passes it down. */
#include <stdio.h>

#include "backends/choose.h"
#include "backends/list.h"
#include "base/caller.h"
#include "cursor/moved_text.h"
#include "live/recorder.h"
#include "perf_read/header.h"
#include "perf_read/reader.h"
#include "perf_write/writer.h"
#include "source/device.h"

int dstrace_get_backend(enum dstrace_trace_kind kind, struct dstrace_backend_info *info,
			struct dstrace_error *error)
{
	const struct backend *backend = backend_of(kind);
	struct dstrace_backend_info ours = {};
	struct dstrace_ioc_info answer;
	int result;

	if (!backend)
		return dstrace_fail(error, -EINVAL, "there is no backend %d", kind);
	result = check_room(info, sizeof(size_t), error)
			 ?: device_query(backend->unit, &answer, error);
	if (result)
		return result;

	/* The two enums have the same values. */
	ours.state = answer.state;
	snprintf(ours.reason, sizeof(ours.reason), "%s", answer.reason);
	if (answer.state != DSTRACE_STATE_ABSENT)
		backend->record->list_abilities(&answer, &ours);
	give_struct(info, &ours, sizeof(ours));
	return 0;
}

static int set_up_recorder(struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	const struct dstrace_recorder_options *options = &recorder->options;
	int result = backend_choose(&recorder->source, options, &recorder->backend, &recorder->info,
				    error);

	result = result
			 ?: backend_configure(recorder->backend, options, &recorder->info,
					      &recorder->settings, error);
	return result ?: recorder_prepare(recorder, error);
}

int dstrace_recorder_open(const struct dstrace_recorder_options *options,
			  struct dstrace_recorder **recorder, struct dstrace_error *error)
{
	struct dstrace_recorder *created;
	int result = recorder_create(options, &created, error) ?: set_up_recorder(created, error);

	if (result)
		dstrace_recorder_close(created);
	else
		*recorder = created;
	return result;
}

static int open_writer(const char *path, int fd, const struct dstrace_writer_options *given,
		       struct dstrace_writer **writer, struct dstrace_error *error)
{
	struct dstrace_writer_options options;

	*writer = NULL;
	return dstrace_copy_struct(&options, sizeof(options), given, error)
		       ?: writer_open(backend_of(options.kind), path, fd, &options, writer, error);
}

int dstrace_writer_open(const char *path, const struct dstrace_writer_options *options,
			struct dstrace_writer **writer, struct dstrace_error *error)
{
	return open_writer(path, -1, options, writer, error);
}

int dstrace_writer_open_fd(int fd, const struct dstrace_writer_options *options,
			   struct dstrace_writer **writer, struct dstrace_error *error)
{
	return open_writer(NULL, fd, options, writer, error);
}

static bool can_read(const struct backend *backend, const struct dstrace_trace *trace)
{
	return backend && backend->info.has_samples == trace->has_samples &&
	       (trace->has_samples || backend->read->auxtrace_kind == trace->auxtrace.kind);
}

/* Backends may share one of perf's formats. A native recording says which of them wrote it. */
static const struct backend *find_reader(const struct dstrace_trace *trace)
{
	if (can_read(backend_of(trace->written_kind), trace))
		return backend_of(trace->written_kind);
	for (enum dstrace_trace_kind kind = 1; backend_of(kind); kind++) {
		if (can_read(backend_of(kind), trace))
			return backend_of(kind);
	}
	return NULL;
}

/* @err is the result of opening the file. */
static int load_trace(struct dstrace_trace **trace, int err, bool samples,
		      struct dstrace_error *error)
{
	err = err ?: header_load(*trace, error);
	if (!err && !find_reader(*trace))
		err = header_pass_over_trace(*trace, error);
	if (!err && samples)
		err = header_turn_to_samples(*trace, error);
	err = err ?: reader_load(*trace, find_reader(*trace), error);
	err = reader_finish(trace, err, error);
	return err ?: reader_finish(trace, moved_text_prove(*trace, error), error);
}

int dstrace_trace_open(const char *path, struct dstrace_trace **trace, struct dstrace_error *error)
{
	return load_trace(trace, reader_open_path(path, false, trace, error), false, error);
}

int dstrace_trace_open_samples(const char *path, struct dstrace_trace **trace,
			       struct dstrace_error *error)
{
	return load_trace(trace, reader_open_path(path, false, trace, error), true, error);
}

int dstrace_trace_open_fd(int fd, const char *name, struct dstrace_trace **trace,
			  struct dstrace_error *error)
{
	return load_trace(trace, reader_open_fd(fd, name, false, trace, error), false, error);
}
