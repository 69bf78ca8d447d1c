// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The writer turns events into perf records. Its memory depends only on the number of live threads:
 * each step of a thread (data, a gap or a switch) links to the one before it in the file, and only
 * the end of each such chain is kept here.
 */
#include <stdlib.h>

#include "base/error.h"
#include "perf_write/save_kernel.h"
#include "perf_write/save_memory.h"
#include "perf_write/writer.h"

#define KNOWN_FLAGS \
	(DSTRACE_TRACE_USER | DSTRACE_TRACE_KERNEL | DSTRACE_TRACE_PER_CPU | DSTRACE_TRACE_EMULATED)

struct chain {
	pid_t pid;
	pid_t tid;
	uint64_t last_step;
};

static int status(const struct dstrace_writer *writer, struct dstrace_error *error)
{
	int code = writer->sink.failure;
	bool full = code == -ENOSPC || code == -EDQUOT || code == -EFBIG;

	if (!code)
		return 0;
	return dstrace_fail(error, code, "cannot write %s: %s.%s", writer->destination.label,
			    strerror(-code), full ? " Make room, or record elsewhere." : "");
}

static void free_writer(struct dstrace_writer *writer)
{
	for (size_t i = 0; i < writer->chains.room; i++)
		free(writer->chains.slots[i].value);
	free(writer->chains.slots);
	for (size_t i = 0; i < writer->streams.room; i++)
		free(writer->streams.slots[i].value);
	free(writer->streams.slots);
	saved_files_free(&writer->files);
	metadata_free(&writer->metadata);
	free(writer);
}

static int begin_file(struct dstrace_writer *writer, const char *path, int fd,
		      char *const *command_line, struct dstrace_error *error)
{
	int err = path ? destination_open(&writer->destination, path, error)
		       : destination_open_fd(&writer->destination, fd, error);

	if (!err) {
		saved_files_begin(&writer->files);
		writer->sink.fd = writer->destination.fd;
		metadata_begin(&writer->metadata, &writer->sink, command_line);
		writer->backend->write->put_start(writer);
		err = dstrace_writer_flush(writer, error);
	}
	if (err)
		destination_close(&writer->destination);
	return err;
}

int writer_open(const struct backend *backend, const char *path, int fd,
		const struct dstrace_writer_options *options, struct dstrace_writer **result,
		struct dstrace_error *error)
{
	struct dstrace_writer *writer;
	int err;

	if (!backend || (options->flags & ~KNOWN_FLAGS) ||
	    !(options->flags & (DSTRACE_TRACE_USER | DSTRACE_TRACE_KERNEL)))
		return dstrace_fail(
			error, -EINVAL,
			"cannot record kind %u with flags %#x: ask for BTS, PT or PEBS of user or kernel mode",
			options->kind, options->flags);
	writer = calloc(1, sizeof(*writer));
	if (!writer)
		return dstrace_no_memory(error);
	writer->backend = backend;
	writer->options = *options;
	writer->options.command_line = NULL;
	metadata_init(&writer->metadata, options);
	err = backend->write->describe_event(&writer->options, &writer->metadata.event, error)
		      ?: begin_file(writer, path, fd, options->command_line, error);
	if (err)
		free_writer(writer);
	else
		*result = writer;
	return err;
}

void writer_put_begin(struct dstrace_writer *writer)
{
	sink_put_note(&writer->sink, NULL, NOTE_BEGIN, &writer->metadata.begin,
		      sizeof(writer->metadata.begin));
}

int dstrace_writer_flush(struct dstrace_writer *writer, struct dstrace_error *error)
{
	metadata_flush(&writer->metadata, &writer->sink);
	return status(writer, error);
}

int dstrace_writer_commit(struct dstrace_writer *writer, struct dstrace_error *error)
{
	int err = dstrace_writer_flush(writer, error);

	return err ? err : destination_commit(&writer->destination, error);
}

static void put_tail(struct sink *sink, const struct chain *chain)
{
	struct dstrace_origin at = { .pid = chain->pid, .tid = chain->tid, .cpu = -1 };

	if (!chain->last_step)
		return;
	sink_index_next(sink);
	sink_put_note(sink, &at, NOTE_TAIL, &chain->last_step, sizeof(chain->last_step));
}

static void finish(struct dstrace_writer *writer)
{
	for (size_t i = 0; i < writer->chains.room; i++) {
		if (writer->chains.slots[i].value)
			put_tail(&writer->sink, writer->chains.slots[i].value);
	}
	saved_files_finish(&writer->files, &writer->sink);
	sink_put_end(&writer->sink);
	if (writer->destination.regular)
		metadata_finish(&writer->metadata, &writer->sink,
				!writer->backend->info.has_samples);
	sink_drain(&writer->sink);
}

int dstrace_writer_close(struct dstrace_writer *writer, struct dstrace_error *error)
{
	int err;

	if (!writer)
		return 0;
	if (destination_committed(&writer->destination))
		finish(writer);
	err = destination_close(&writer->destination);
	if (!writer->sink.failure)
		writer->sink.failure = err;
	err = status(writer, error);
	free_writer(writer);
	return err;
}

/* Copies the caller's origin, and fails if an earlier write has failed. */
static int admit(const struct dstrace_writer *writer, struct dstrace_origin *at,
		 const struct dstrace_origin *given, struct dstrace_error *error)
{
	int err = dstrace_copy_struct(at, sizeof(*at), given, error);

	return err ? err : status(writer, error);
}

static struct chain *find_chain(struct dstrace_writer *writer, const struct dstrace_origin *at)
{
	struct chain *chain = table_get(&writer->chains, at->tid);

	if (chain)
		return chain;
	chain = malloc(sizeof(*chain));
	if (!chain || !table_put(&writer->chains, at->tid, chain)) {
		free(chain);
		writer->sink.failure = -ENOMEM;
		return NULL;
	}
	*chain = (struct chain){ .pid = at->pid, .tid = at->tid };
	return chain;
}

static struct write_stream *find_stream(struct dstrace_writer *writer,
					const struct dstrace_origin *at)
{
	uint64_t key = stream_key(at->tid, at->cpu);
	struct write_stream *stream = table_get(&writer->streams, key);

	if (stream)
		return stream;
	stream = calloc(1, sizeof(*stream) + writer->backend->write->stream_state_size);
	if (!stream || !table_put(&writer->streams, key, stream)) {
		free(stream);
		writer->sink.failure = -ENOMEM;
		return NULL;
	}
	stream->queue = writer->queues++;
	return stream;
}

/* Notes that the thread's later samples must be dated after @at. */
static void date_samples(struct dstrace_writer *writer, const struct dstrace_origin *at)
{
	struct write_stream *stream =
		writer->backend->info.has_samples ? find_stream(writer, at) : NULL;

	if (stream)
		stream->since = at->time;
}

void writer_end_stream(struct dstrace_writer *writer, pid_t tid, int cpu)
{
	free(table_take(&writer->streams, stream_key(tid, cpu)));
}

static void end_chain(struct dstrace_writer *writer, pid_t tid)
{
	struct chain *chain = table_take(&writer->chains, tid);

	if (chain)
		put_tail(&writer->sink, chain);
	free(chain);
	writer_end_stream(writer, tid, -1);
}

void writer_put_step(struct dstrace_writer *writer, const struct dstrace_origin *at,
		     enum note_kind kind, struct note_step step)
{
	struct chain *chain = find_chain(writer, at);

	if (!chain)
		return;
	step.previous = chain->last_step;
	chain->last_step = sink_offset(&writer->sink);
	sink_put_note(&writer->sink, at, kind, &step, sizeof(step));
}

int dstrace_writer_comm(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			const char *name, bool exec, struct dstrace_error *error)
{
	struct dstrace_origin at;
	int err = admit(writer, &at, origin, error);

	if (err)
		return err;
	sink_index_next(&writer->sink);
	sink_put_event(&writer->sink, &at, PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0,
		       &(struct comm_record){ at.pid, at.tid }, sizeof(struct comm_record), name);
	return status(writer, error);
}

int dstrace_writer_fork(struct dstrace_writer *writer, const struct dstrace_origin *child,
			pid_t parent_pid, pid_t parent_tid, struct dstrace_error *error)
{
	struct dstrace_origin at;
	struct task_record record;
	int err = admit(writer, &at, child, error);

	if (err)
		return err;
	record = (struct task_record){ at.pid, parent_pid, at.tid, parent_tid, at.time };
	end_chain(writer, at.tid);
	sink_index_next(&writer->sink);
	sink_put_event(&writer->sink, &at, PERF_RECORD_FORK, 0, &record, sizeof(record), NULL);
	writer->mapped = writer->sink.clock;
	return status(writer, error);
}

int dstrace_writer_exit(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			struct dstrace_error *error)
{
	struct dstrace_origin at;
	struct task_record record;
	int err = admit(writer, &at, origin, error);

	if (err)
		return err;
	record = (struct task_record){ at.pid, at.pid, at.tid, at.tid, at.time };
	end_chain(writer, at.tid);
	sink_put_event(&writer->sink, &at, PERF_RECORD_EXIT, 0, &record, sizeof(record), NULL);
	return status(writer, error);
}

int dstrace_writer_mmap(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			const struct dstrace_writer_mapping *given, struct dstrace_error *error)
{
	struct dstrace_writer_mapping mapping;
	struct dstrace_origin at;
	int err = admit(writer, &at, origin, error);

	if (!err)
		err = dstrace_copy_struct(&mapping, sizeof(mapping), given, error);
	if (err)
		return err;
	save_mapping(&writer->sink, &writer->files, &at, &mapping);
	date_samples(writer, &at);
	writer->mapped = writer->sink.clock;
	return status(writer, error);
}

int dstrace_writer_code(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			uint64_t address, const void *bytes, size_t size,
			struct dstrace_error *error)
{
	struct dstrace_origin at;
	int err = admit(writer, &at, origin, error);

	if (err)
		return err;
	save_memory(&writer->sink, &at, address, bytes, size);
	return status(writer, error);
}

int dstrace_writer_kernel_symbols(struct dstrace_writer *writer, const char *root,
				  struct dstrace_error *error)
{
	int err = save_kernel(&writer->sink, root, writer->backend->info.needs_code, error);

	return err ? err : status(writer, error);
}

void writer_begin_chunk(struct dstrace_writer *writer, const struct dstrace_origin *at,
			struct write_stream *stream, struct note_step step, size_t around)
{
	struct auxtrace_record chunk = {
		.size = step.value + around,
		.stream_offset = stream->offset,
		.reference = tsc_from_ns(&writer->metadata.event.clock,
					 sink_tick(&writer->sink, at->time)),
		.queue = stream->queue,
		.tid = at->tid,
		.cpu = sink_cpu(&writer->sink, at->cpu),
	};

	writer_put_step(writer, at, NOTE_DATA, step);
	sink_put_plain(&writer->sink, RECORD_AUXTRACE, &chunk, sizeof(chunk));
	stream->offset += chunk.size;
}

/* Tells perf that AUX data was truncated, unless only switches were lost. */
void writer_put_aux_gap(struct dstrace_writer *writer, const struct dstrace_origin *at,
			struct write_stream *stream, enum dstrace_loss reason, uint64_t lost UNUSED)
{
	struct aux_record loss = { stream->offset, 0, PERF_AUX_FLAG_TRUNCATED };

	if (reason != DSTRACE_LOSS_SWITCHES)
		sink_put_event(&writer->sink, at, PERF_RECORD_AUX, 0, &loss, sizeof(loss), NULL);
}

int dstrace_writer_data(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			const void *data, size_t bytes, struct dstrace_error *error)
{
	struct dstrace_origin at;
	struct write_stream *stream;
	int err = admit(writer, &at, origin, error);

	if (err || !bytes)
		return err;
	if (bytes % writer->metadata.event.record_size)
		return dstrace_fail(error, -EINVAL, "%zu bytes are no whole number of %s records",
				    bytes, writer->backend->info.label);
	stream = find_stream(writer, &at);
	if (stream)
		writer->backend->write->put_data(writer, &at, stream, data, bytes);
	return status(writer, error);
}

int dstrace_writer_switch(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			  enum dstrace_sched reason, uint64_t wait_ns, struct dstrace_error *error)
{
	struct dstrace_origin at;
	int err = admit(writer, &at, origin, error);

	if (err)
		return err;
	writer_put_step(writer, &at, NOTE_SWITCH,
			(struct note_step){ .value = wait_ns, .reason = reason });
	if (dstrace_sched_is_in(reason))
		date_samples(writer, &at);
	return status(writer, error);
}

int dstrace_writer_gap(struct dstrace_writer *writer, const struct dstrace_origin *origin,
		       enum dstrace_loss reason, uint64_t lost, struct dstrace_error *error)
{
	struct dstrace_origin at;
	struct write_stream *stream;
	int err = admit(writer, &at, origin, error);

	if (err)
		return err;
	writer_put_step(writer, &at, NOTE_GAP,
			(struct note_step){ .value = lost, .reason = reason });
	stream = find_stream(writer, &at);
	if (stream)
		writer->backend->write->put_gap(writer, &at, stream, reason, lost);
	return status(writer, error);
}

int dstrace_writer_overwritten(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			       uint64_t records, struct dstrace_error *error)
{
	struct dstrace_origin at;
	int err = admit(writer, &at, origin, error);

	if (err || !records)
		return err;
	sink_index_next(&writer->sink);
	sink_put_note(&writer->sink, &at, NOTE_OVERWRITTEN, &records, sizeof(records));
	return status(writer, error);
}
