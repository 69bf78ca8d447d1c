// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "perf_read/attrs.h"
#include "perf_read/features.h"
#include "perf_read/folder.h"
#include "perf_read/kcore.h"
#include "perf_read/listed.h"
#include "perf_read/native.h"
#include "perf_read/reader.h"
#include "perf_read/unpack_stream.h"

static int take_archive(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	uint64_t size = records->file_size;
	int err = archive_open(&trace->finder.archive, records->fd, &records->file_size);

	/* An archive is whole, even if it has the name of the file in a folder of perf's. */
	if (records->file_size != size && trace->folder >= 0) {
		close(trace->folder);
		trace->folder = -1;
	}
	return err ? dstrace_fail(error, err, "cannot read %s: %s", records->name, strerror(-err))
		   : 0;
}

static int take_file(struct dstrace_trace *trace, bool raw, struct dstrace_error *error)
{
	struct dstrace_error problem = DSTRACE_ERROR_INIT;
	const char *name = trace->records.name;
	struct stat status;
	bool is_pipe;
	int err;

	err = raw ? 0 : folder_enter(&trace->records, &trace->folder, error);
	if (err)
		return err;
	if (fstat(trace->records.fd, &status))
		return dstrace_fail(error, -errno, "cannot read %s: %s", name, strerror(errno));
	if (S_ISDIR(status.st_mode))
		return dstrace_fail(error, -EISDIR, "%s is a directory. Name a file in it.", name);
	is_pipe = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
	if (!is_pipe && !S_ISREG(status.st_mode))
		return dstrace_fail(
			error, -ESPIPE,
			"%s is neither a file nor a pipe. Name a recording, or pipe one in.", name);
	trace->records.file_size = is_pipe ? 0 : status.st_size;
	err = unpack_stream(&trace->records, is_pipe, raw, &problem);
	err = trace_note_damage(trace, err, &problem, error);
	if (!err && !raw)
		err = take_archive(trace, error);
	if (!err && !trace->records.file_size)
		return dstrace_fail(error, -ENODATA,
				    "%s is empty. Make a recording with 'dstrace record'.", name);
	/* With raw PT the caller has chosen the images, whatever their age. */
	if (!raw)
		trace->finder.recorded = status.st_mtim;
	if (!raw && is_pipe)
		clock_gettime(CLOCK_REALTIME, &trace->finder.recorded);
	return err;
}

static int load_foreign(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct dstrace_error problem = DSTRACE_ERROR_INIT;
	int kernel = kcore_load(trace, &problem), err;

	if (kernel == -ENOMEM)
		return dstrace_no_memory(error);
	trace->foreign = true;
	listed_begin(trace);
	err = trace->backend->read->load_foreign(trace, error);
	return err || !kernel ? err : dstrace_fail(error, kernel, "%s", problem.message);
}

/* A native recording has a NOTE_BEGIN where its body starts. */
static int load_records(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct record record;
	struct note note;

	if (records_read(&trace->records, trace->body, &record, NULL) ||
	    !record_take_note(&record, &note) || note.kind != NOTE_BEGIN)
		return load_foreign(trace, error);
	if (!note.version || note.version > NOTE_VERSION_LATEST)
		return dstrace_fail(
			error, -ENOTSUP,
			"%s has format version %u, and this dstrace reads up to %u. Upgrade dstrace.",
			trace->records.name, note.version, NOTE_VERSION_LATEST);
	return native_load(trace, &record, error);
}

/* A native recording with too many threads or mappings still opens, and ends at the limit. */
static int explain_too_large(const struct dstrace_trace *trace, struct dstrace_error *error)
{
	const struct machine *machine = &trace->machine;
	bool threads = machine->tasks.count == MACHINE_MOST_THREADS;
	char extent[64] = "";

	if (!threads && machine->mappings != MACHINE_MOST_MAPPINGS)
		return dstrace_fail(
			error, -ENOMEM,
			"out of memory after %zu threads and %zu mappings of %s. Free some, or raise 'ulimit -v'.",
			machine->tasks.count, machine->mappings, trace->records.name);
	if (!trace->foreign)
		(void)snprintf(extent, sizeof(extent), ", and is read only up to offset %" PRIu64,
			       trace->records.end);
	return dstrace_fail(
		error, trace->foreign ? -E2BIG : -EBADMSG,
		"%s has more than %d %s%s. Record less of the run, or read it with 'perf script'.",
		trace->records.name, threads ? MACHINE_MOST_THREADS : MACHINE_MOST_MAPPINGS,
		threads ? "threads" : "mappings", extent);
}

int reader_load(struct dstrace_trace *trace, const struct backend *backend,
		struct dstrace_error *error)
{
	struct dstrace_error *problem = &trace->problem;
	int err;

	trace_set_backend(trace, backend);
	err = attrs_load(trace, trace->body, error);
	if (err)
		return err;
	features_describe(trace);
	err = load_records(trace, problem);
	if (err == -ENOMEM)
		err = explain_too_large(trace, problem);
	/*
	 * Even in a damaged file, the build ids keep code from getting the names of another build.
	 */
	if (!err || err == -EBADMSG)
		features_finish(trace, err ? NULL : problem);
	return 0;
}

/* Damage to the compression explains any other. Damage among the records does not fail the open. */
static int judge_load(struct dstrace_trace *trace, int err, struct dstrace_error *error)
{
	struct dstrace_error *problem = &trace->problem;

	if (trace->packing.code && (err == -EBADMSG || err == -ENODATA))
		return dstrace_fail(error, -EBADMSG, "%s", trace->packing.message);
	if (err)
		return err;
	if (trace->packing.code && (!problem->code || problem->code == -EBADMSG))
		*problem = trace->packing;
	trace->info.threads = trace->machine.tasks.count;
	return problem->code == -EBADMSG ? 0 : dstrace_trace_check(trace, error);
}

int reader_finish(struct dstrace_trace **trace, int err, struct dstrace_error *error)
{
	if (*trace)
		err = judge_load(*trace, err, error);
	if (err) {
		dstrace_trace_close(*trace);
		*trace = NULL;
	}
	return err;
}

int reader_open_fd(int fd, const char *name, bool raw, struct dstrace_trace **result,
		   struct dstrace_error *error)
{
	struct dstrace_trace *trace = calloc(1, sizeof(*trace) + strlen(name) + 1);

	*result = trace;
	if (!trace)
		return dstrace_no_memory(error);
	trace->folder = -1;
	finder_open(&trace->finder);
	trace->machine.finder = &trace->finder;
	trace->info.size = sizeof(trace->info);
	trace->problem.size = sizeof(trace->problem);
	trace->records.name = memcpy(trace + 1, name, strlen(name) + 1);
	trace->records.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (trace->records.fd < 0)
		return dstrace_fail(error, -errno, "cannot read %s: %s", name, strerror(errno));
	return take_file(trace, raw, error);
}

static const char *advice_for(int code)
{
	if (code == ENOENT)
		return " Make a recording with 'dstrace record', or name another.";
	return code == EACCES ? " Only the user who made a recording can read it." : "";
}

int reader_open_path(const char *path, bool raw, struct dstrace_trace **trace,
		     struct dstrace_error *error)
{
	int fd, err;

	if (!strcmp(path, "-"))
		return reader_open_fd(STDIN_FILENO, "standard input", raw, trace, error);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	err = errno;
	*trace = NULL;
	if (fd < 0)
		return dstrace_fail(error, -err, "cannot open %s: %s.%s", path, strerror(err),
				    raw ? "" : advice_for(err));
	err = reader_open_fd(fd, path, raw, trace, error);
	close(fd);
	return err;
}
