// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "perf_read/reader.h"
#include "perf_read/unpack.h"
#include "pt/pt_decoder.h"

int reader_note_damage(struct dstrace_trace *trace, int result, const struct dstrace_error *problem,
		       struct dstrace_error *error)
{
	if (result != -EBADMSG)
		return result ? dstrace_fail(error, result, "%s", problem->message) : 0;
	if (!trace->packing.code)
		trace->packing = *problem;
	return 0;
}

static int take_file(struct dstrace_trace *trace, bool raw, struct dstrace_error *error)
{
	struct dstrace_error problem = DSTRACE_ERROR_INIT;
	const char *name = trace->records.name;
	struct stat status;
	bool is_pipe;
	int err;

	if (fstat(trace->records.fd, &status))
		return dstrace_fail(error, -errno, "cannot read %s: %s", name, strerror(errno));
	if (S_ISDIR(status.st_mode))
		return dstrace_fail(error, -EISDIR, "%s is a directory. Name a recording in it.",
				    name);
	is_pipe = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
	if (!is_pipe && !S_ISREG(status.st_mode))
		return dstrace_fail(
			error, -ESPIPE,
			"%s is neither a file nor a pipe. Name a recording, or pipe one in.", name);
	trace->records.file_size = is_pipe ? 0 : status.st_size;
	err = unpack_stream(&trace->records, is_pipe, raw, &problem);
	err = reader_note_damage(trace, err, &problem, error);
	if (!err && !trace->records.file_size)
		return dstrace_fail(error, -ENODATA,
				    "%s is empty. Make a recording with 'dstrace record'.", name);
	trace->machine.recorded = status.st_mtim;
	if (is_pipe)
		clock_gettime(CLOCK_REALTIME, &trace->machine.recorded);
	return err;
}

void reader_set_cpu(struct dstrace_trace *trace, unsigned int family, unsigned int model,
		    unsigned int stepping)
{
	trace->hardware.cpu = (struct pt_cpu){ pcv_intel, family, model, stepping };
}

static int load_foreign(struct dstrace_trace *trace, struct dstrace_error *error)
{
	trace->foreign = true;
	listed_begin(trace);
	if (trace->info.kind == DSTRACE_TRACE_PEBS)
		return pebs_load_foreign(trace, error);
	if (trace->info.kind == DSTRACE_TRACE_PT)
		return pt_load_foreign(trace, error);
	return bts_load_foreign(trace, error);
}

/* In our own files the kind of trace is followed by a note. */
static int load_records(struct dstrace_trace *trace, uint64_t after, struct dstrace_error *error)
{
	struct record record;
	struct note note;

	if (records_read(&trace->records, after, &record, NULL) ||
	    !record_take_note(&record, &note) || note.kind != NOTE_BEGIN)
		return load_foreign(trace, error);
	if (note.version != NOTE_VERSION)
		return dstrace_fail(
			error, -ENOTSUP,
			"%s has format version %u, and this dstrace reads version %u. Upgrade dstrace.",
			trace->records.name, note.version, NOTE_VERSION);
	return native_load(trace, &record, error);
}

/* What we have written must open, so its end is given up as if it were damaged. */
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

/* @raw is NULL for a recording. */
static int load(struct dstrace_trace *trace, const struct dstrace_raw_pt *raw,
		struct dstrace_error *error)
{
	struct dstrace_error *problem = &trace->problem;
	uint64_t after = 0;
	int err = take_file(trace, raw, error);

	if (!err)
		err = raw ? raw_pt_load(trace, raw, error) : header_load(trace, &after, error);
	if (trace->packing.code && (err == -EBADMSG || err == -ENODATA))
		return dstrace_fail(error, -EBADMSG, "%s", trace->packing.message);
	if (err)
		return err;
	if (!raw) {
		features_describe(trace);
		err = load_records(trace, after, problem);
		if (err == -ENOMEM)
			err = explain_too_large(trace, problem);
		/* Build ids keep wrong names from what is left of a damaged file too. */
		if (!err || err == -EBADMSG)
			features_finish(trace, err ? NULL : problem);
	}
	if (trace->packing.code && (!problem->code || problem->code == -EBADMSG))
		*problem = trace->packing;
	trace->info.threads = trace->machine.tasks.count;
	return problem->code == -EBADMSG ? 0 : dstrace_trace_check(trace, error);
}

static int open_fd(int fd, const char *name, const struct dstrace_raw_pt *raw,
		   struct dstrace_trace **result, struct dstrace_error *error)
{
	struct dstrace_trace *trace = calloc(1, sizeof(*trace) + strlen(name) + 1);
	int err;

	*result = NULL;
	if (!trace)
		return dstrace_no_memory(error);
	trace->info.size = sizeof(trace->info);
	trace->problem.size = sizeof(trace->problem);
	trace->records.name = memcpy(trace + 1, name, strlen(name) + 1);
	trace->records.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (trace->records.fd < 0)
		err = dstrace_fail(error, -errno, "cannot read %s: %s", name, strerror(errno));
	else
		err = load(trace, raw, error);
	if (err)
		dstrace_trace_close(trace);
	else
		*result = trace;
	return err;
}

int dstrace_trace_open_fd(int fd, const char *name, struct dstrace_trace **trace,
			  struct dstrace_error *error)
{
	return open_fd(fd, name, NULL, trace, error);
}

static const char *advice_for(int code)
{
	if (code == ENOENT)
		return " Make a recording with 'dstrace record', or name another.";
	return code == EACCES ? " Only the user who made a recording can read it." : "";
}

static int open_path(const char *path, const struct dstrace_raw_pt *raw,
		     struct dstrace_trace **trace, struct dstrace_error *error)
{
	int fd, err;

	if (!strcmp(path, "-"))
		return open_fd(STDIN_FILENO, "standard input", raw, trace, error);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	err = errno;
	*trace = NULL;
	if (fd < 0)
		return dstrace_fail(error, -err, "cannot open %s: %s.%s", path, strerror(err),
				    raw ? "" : advice_for(err));
	err = open_fd(fd, path, raw, trace, error);
	close(fd);
	return err;
}

int dstrace_trace_open(const char *path, struct dstrace_trace **trace, struct dstrace_error *error)
{
	return open_path(path, NULL, trace, error);
}

int dstrace_trace_open_raw_pt(const char *path, const struct dstrace_raw_pt *options,
			      struct dstrace_trace **trace, struct dstrace_error *error)
{
	struct dstrace_raw_pt raw;
	int err = dstrace_copy_struct(&raw, sizeof(raw), options, error);

	*trace = NULL;
	return err ? err : open_path(path, &raw, trace, error);
}

void dstrace_trace_close(struct dstrace_trace *trace)
{
	if (!trace)
		return;
	pt_decoder_close(trace->spare.decoder);
	code_close(trace->code);
	machine_clear(&trace->machine);
	free(trace->event_fields.slots);
	free(trace->sampled_events.at);
	free(trace->sampled.slots);
	arena_free(&trace->events);
	free(trace->listed_steps.at);
	records_unmap(&trace->records);
	if (trace->records.fd >= 0)
		close(trace->records.fd);
	free(trace);
}

int dstrace_trace_check(const struct dstrace_trace *trace, struct dstrace_error *error)
{
	const struct dstrace_error *problem = &trace->problem;

	return problem->code ? dstrace_fail(error, problem->code, "%s", problem->message) : 0;
}

int dstrace_trace_set_decoding(struct dstrace_trace *trace, const struct dstrace_decoding *theirs,
			       struct dstrace_error *error)
{
	struct dstrace_decoding decoding;
	int err = dstrace_copy_struct(&decoding, sizeof(decoding), theirs, error);

	if (err)
		return err;
	if (decoding.decoder > DSTRACE_DECODER_LIBIPT)
		return dstrace_fail(error, -EINVAL, "there is no decoder %u", decoding.decoder);
	if (decoding.jobs > DSTRACE_JOBS_MAX)
		return dstrace_fail(error, -EINVAL, "%u jobs are too many: the most is %d",
				    decoding.jobs, DSTRACE_JOBS_MAX);
	trace->decoding = decoding;
	return 0;
}

const struct dstrace_trace_info *dstrace_trace_info(const struct dstrace_trace *trace)
{
	return &trace->info;
}

const struct dstrace_thread *dstrace_trace_thread(const struct dstrace_trace *trace, size_t index)
{
	return index < trace->machine.tasks.count ? &trace->machine.tasks.at[index]->thread : NULL;
}
