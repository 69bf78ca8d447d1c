// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A flight recorder for a debugger, which takes snapshots of the trace while it goes on.
 *
 * The debugger sees each new thread first and adds it, so new threads are not followed. It cannot
 * pump while it waits for a tracee, so no tracee is paused for a full ring.
 */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "live/log_moments.h"
#include "live/sizes.h"
#include "live/tracers.h"

static int log_mapping(const struct dstrace_writer_mapping *mapping, void *argument)
{
	struct mapped_tracer *tracer = argument;
	struct dstrace_log_header header = *log_record(tracer->rings.log.base, 0);
	union map_record record;

	make_map_record(&record, mapping);
	header.type = record.map.header.type;
	header.size = record.map.header.size;
	record.map.header = header;
	return !backlog_add(&tracer->backlog, &record.map.header);
}

static bool suits_a_debugger(const struct dstrace_recorder *recorder)
{
	const struct dstrace_recorder_options *options = &recorder->options;

	return options->last && !options->range_count && !options->stop_count && !options->start &&
	       recorder->source.ops->attach && !(options->flags & DSTRACE_TRACE_PER_CPU) &&
	       (recorder->debugged || !recorder->status.threads);
}

static int refuse_recorder(struct dstrace_error *error)
{
	return dstrace_fail(
		error, -EINVAL,
		"tracees need a flight recorder of their own, on hardware and with no ranges, through the module");
}

int dstrace_recorder_add_tracee(struct dstrace_recorder *recorder, pid_t tid,
				struct dstrace_error *error)
{
	long process = tid > 0 ? read_status_number(tid, "Tgid:") : -1;
	struct dstrace_ioc_attach request;
	char why[DSTRACE_TEXT_SIZE];
	size_t count;
	int result;

	if (!suits_a_debugger(recorder))
		return refuse_recorder(error);
	if (process < 0)
		return dstrace_fail(error, -ESRCH, "there is no thread %d", tid);
	if (recorder->debugged && recorder->debugged != process)
		return dstrace_fail(error, -EINVAL,
				    "thread %d is not of process %d; open a recorder for each", tid,
				    recorder->debugged);
	/* This frees the rings of threads that have gone. */
	result = dstrace_recorder_pump(recorder, NULL, error);
	if (result)
		return result;

	/*
	 * The nth thread gets about 1/n^2 of the lockable memory, so the sum stays under the limit.
	 */
	count = recorder->tracers.count;
	request = recorder_request(recorder, 1 + count * count / 2);
	request.tid = tid;
	request.flags &=
		~(DSTRACE_F_FOLLOW | DSTRACE_F_LOSSLESS | DSTRACE_F_MOMENTS | DSTRACE_F_SWITCHES);
	request.flags |= DSTRACE_F_START | DSTRACE_F_WHILE_PTRACED;
	result = recorder->source.ops->attach(&recorder->source, &request, why);
	if (result == -EEXIST)
		return 0;
	if (result)
		return dstrace_fail(error, result, "cannot trace thread %d: %s", tid, why);
	result = recorder_collect(recorder, error);
	if (result || recorder->debugged)
		return result;

	/* In the log, the mappings so far outlast the process, and serve every snapshot. */
	recorder->debugged = process;
	return visit_mappings(tid, log_mapping, recorder->tracers.at[0]) ? dstrace_no_memory(error)
									 : 0;
}

/* Of a thread that is not wanted only the log is fed, for the code that it has mapped. */
static bool fill_feed(const struct dstrace_recorder *recorder, struct mapped_tracer *tracer,
		      pid_t tid, struct feed *feed)
{
	*feed = tracer->feed;
	if (tid && tid != tracer->backlog.tid) {
		feed->log = tracer->backlog.log;
		feed->log_size = tracer->backlog.log_size;
		feed->position = UINT64_MAX;
		return true;
	}
	return !tracer->rings.control ||
	       backlog_seal(&tracer->backlog, &tracer->rings, recorder->info.record_size, feed);
}

/* The merge consumes its feeds, so it gets copies. */
static int merge_copies(struct dstrace_recorder *recorder, pid_t tid, struct merge *merge)
{
	size_t count = recorder->sealed.count + recorder->tracers.count;
	struct feed *copies = calloc(count + 1, sizeof(*copies));
	struct feed **feeds = calloc(count + 1, sizeof(struct feed *));
	bool filled = copies && feeds;
	int result;

	for (size_t i = 0; filled && i < count; i++) {
		feeds[i] = &copies[i];
		filled = fill_feed(recorder, any_tracer(recorder, i), tid, feeds[i]);
	}
	if (filled) {
		copies[count] = recorder->code.feed;
		feeds[count] = &copies[count];
	}
	result = filled ? merge_feeds(merge, feeds, count + 1, UINT64_MAX)
			: dstrace_no_memory(merge->error);
	for (size_t i = 0; copies && i < count; i++)
		merge_held_faults(merge, &copies[i]);
	free(feeds);
	free(copies);
	return result;
}

static int write_snapshot(struct dstrace_recorder *recorder, pid_t tid,
			  struct dstrace_writer *writer, struct dstrace_error *error)
{
	struct dstrace_recorder_status status = {};
	struct merge merge = {
		.status = &status,
		.writer = writer,
		.error = error,
		.record_size = recorder->merge.record_size,
		.inner_ids = recorder->merge.inner_ids,
		.encoded = recorder->merge.encoded,
		.saves_code = recorder->merge.saves_code,
		.source_has_all_code = recorder->merge.source_has_all_code,
	};
	int result = merge_copies(recorder, tid, &merge);

	free(merge.unseen.at);
	return result;
}

int dstrace_recorder_snapshot(struct dstrace_recorder *recorder, pid_t tid,
			      struct dstrace_trace **trace, struct dstrace_error *error)
{
	struct dstrace_writer_options options = { .size = sizeof(options) };
	struct dstrace_writer *writer = NULL;
	int memory, result, closed;

	*trace = NULL;
	if (!recorder->options.last || recorder->options.flags & DSTRACE_TRACE_PER_CPU)
		return dstrace_fail(error, -EINVAL, "a snapshot needs a flight recorder of tasks");
	memory = memfd_create("dstrace", MFD_CLOEXEC);
	if (memory < 0)
		return dstrace_fail(error, -errno, "cannot make a file in memory: %s",
				    strerror(errno));
	if (recorder->source.ops->control)
		recorder->source.ops->control(&recorder->source, DSTRACE_IOC_FLUSH, DSTRACE_ALL,
					      NULL);
	dstrace_recorder_describe(recorder, &options);

	result = dstrace_recorder_pump(recorder, NULL, error);
	result = result ?: dstrace_writer_open_fd(memory, &options, &writer, error);
	result = result ?: write_snapshot(recorder, tid, writer, error);
	closed = dstrace_writer_close(writer, result ? NULL : error);
	result = result ?: closed ?: dstrace_trace_open_fd(memory, "the snapshot", trace, error);
	close(memory);
	return result;
}
