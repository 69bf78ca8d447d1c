// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The writer turns events into records. Its memory depends on the number of
 * live threads alone: the steps of a thread (data, gaps and switches) are
 * chained backwards in the file, and only the end of each chain is kept here.
 */
#include <stdlib.h>
#include <time.h>

#include "backend_pebs/pebs_write.h"
#include "backend_pt/pt_chunk.h"
#include "base/error.h"
#include "base/loss.h"
#include "base/table.h"
#include "decode/bts.h"
#include "decode/pebs.h"
#include "perf_write/destination.h"
#include "perf_write/metadata.h"
#include "perf_write/save_code.h"

#define KNOWN_FLAGS \
	(DSTRACE_TRACE_USER | DSTRACE_TRACE_KERNEL | DSTRACE_TRACE_PER_CPU | DSTRACE_TRACE_EMULATED)

struct chain {
	pid_t pid;
	pid_t tid;
	uint64_t last_step;
};

struct write_stream {
	uint32_t queue; /* perf gives all chunks of a queue to one thread */
	uint64_t offset;
	struct pt_carry carry;
	uint64_t since; /* its next samples are later */
};

struct dstrace_writer {
	struct destination destination;
	struct metadata metadata;
	struct table chains;  /* by tid */
	struct table streams; /* by stream_key() */
	uint32_t queues;
	uint64_t mapped; /* when an address space last changed */
	struct code_cache code;
	struct sink sink;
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

static bool is_pt(const struct dstrace_writer *writer)
{
	return writer->metadata.begin.kind == DSTRACE_TRACE_PT;
}

static bool is_pebs(const struct dstrace_writer *writer)
{
	return writer->metadata.begin.kind == DSTRACE_TRACE_PEBS;
}

static void free_writer(struct dstrace_writer *writer)
{
	for (size_t i = 0; i < writer->chains.room; i++)
		free(writer->chains.slots[i].value);
	free(writer->chains.slots);
	for (size_t i = 0; i < writer->streams.room; i++)
		free(writer->streams.slots[i].value);
	free(writer->streams.slots);
	metadata_free(&writer->metadata);
	free(writer);
}

/* To @path, or to @fd if there is none. */
static int open_writer(const char *path, int fd, const struct dstrace_writer_options *given,
		       struct dstrace_writer **result, struct dstrace_error *error)
{
	struct dstrace_writer_options options;
	struct dstrace_writer *writer;
	int err;

	*result = NULL;
	err = dstrace_copy_struct(&options, sizeof(options), given, error);
	if (err)
		return err;
	if (options.kind < DSTRACE_TRACE_BTS || options.kind > DSTRACE_TRACE_PEBS ||
	    (options.flags & ~KNOWN_FLAGS) ||
	    !(options.flags & (DSTRACE_TRACE_USER | DSTRACE_TRACE_KERNEL)))
		return dstrace_fail(
			error, -EINVAL,
			"cannot record kind %u with flags %#x: ask for BTS, PT or PEBS of user or kernel mode",
			options.kind, options.flags);
	if (options.kind == DSTRACE_TRACE_PEBS && !pebs_record_size(&options.pebs))
		return dstrace_fail(error, -EINVAL, "PEBS format %u is unknown. Upgrade dstrace.",
				    options.pebs.format);
	writer = calloc(1, sizeof(*writer));
	if (!writer)
		return dstrace_no_memory(error);
	err = path ? destination_open(&writer->destination, path, error)
		   : destination_open_fd(&writer->destination, fd, error);
	if (!err) {
		clock_gettime(CLOCK_REALTIME_COARSE, &writer->code.started);
		writer->sink.fd = writer->destination.fd;
		metadata_begin(&writer->metadata, &writer->sink, &options);
		err = status(writer, error);
	}
	if (err) {
		destination_close(&writer->destination);
		free_writer(writer);
		return err;
	}
	*result = writer;
	return 0;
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
	sink_put_end(&writer->sink);
	if (writer->destination.regular)
		metadata_finish(&writer->metadata, &writer->sink);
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

/* How each event begins. */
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
	stream = calloc(1, sizeof(*stream));
	if (!stream || !table_put(&writer->streams, key, stream)) {
		free(stream);
		writer->sink.failure = -ENOMEM;
		return NULL;
	}
	stream->queue = writer->queues++;
	return stream;
}

/* Tells the thread's stream that all its samples so far have been written. */
static void date_samples(struct dstrace_writer *writer, const struct dstrace_origin *at)
{
	struct write_stream *stream = is_pebs(writer) ? find_stream(writer, at) : NULL;

	if (stream)
		stream->since = at->time;
}

static void end_stream(struct dstrace_writer *writer, pid_t tid, int cpu)
{
	free(table_take(&writer->streams, stream_key(tid, cpu)));
}

static void end_chain(struct dstrace_writer *writer, pid_t tid)
{
	struct chain *chain = table_take(&writer->chains, tid);

	if (chain)
		put_tail(&writer->sink, chain);
	free(chain);
	end_stream(writer, tid, -1);
}

static void put_step(struct dstrace_writer *writer, const struct dstrace_origin *at,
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
	save_mapping(&writer->sink, &writer->code, &at, &mapping);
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
	int err = save_kernel(&writer->sink, root, is_pt(writer), error);

	return err ? err : status(writer, error);
}

/* Puts a data note and the header of its chunk, of which @around bytes are not data. */
static void begin_chunk(struct dstrace_writer *writer, const struct dstrace_origin *at,
			struct write_stream *stream, struct note_step step, size_t around)
{
	struct auxtrace_record chunk = {
		.size = step.value + around,
		.stream_offset = stream->offset,
		.reference =
			tsc_from_ns(&writer->metadata.clock, sink_tick(&writer->sink, at->time)),
		.queue = stream->queue,
		.tid = at->tid,
		.cpu = sink_cpu(&writer->sink, at->cpu),
	};

	put_step(writer, at, NOTE_DATA, step);
	sink_put_plain(&writer->sink, RECORD_AUXTRACE, &chunk, sizeof(chunk));
	stream->offset += chunk.size;
}

static void put_bts(struct dstrace_writer *writer, const struct dstrace_origin *at,
		    struct write_stream *stream, const void *data, size_t bytes)
{
	/* perf skips the last record of a chunk, so an empty one is added. */
	begin_chunk(writer, at, stream, (struct note_step){ .value = bytes },
		    sizeof(struct bts_record));
	sink_put(&writer->sink, data, bytes);
	sink_put_zeros(&writer->sink, sizeof(struct bts_record));
}

static void put_pt(struct dstrace_writer *writer, const struct dstrace_origin *at,
		   struct write_stream *stream, const void *data, size_t bytes)
{
	struct pt_chunk chunk;

	if (!pt_chunk_make(&chunk, &stream->carry, data, bytes, &writer->metadata.clock,
			   writer->mapped)) {
		writer->sink.failure = -ENOMEM;
	} else if (chunk.size) {
		struct note_step step = { .value = chunk.size, .preamble = chunk.preamble_size };
		size_t used = chunk.preamble_size + chunk.size;

		begin_chunk(writer, at, stream, step, sink_padded(used) - chunk.size);
		sink_put(&writer->sink, chunk.preamble, chunk.preamble_size);
		sink_put(&writer->sink, chunk.bytes, chunk.size);
		sink_put_zeros(&writer->sink, sink_padded(used) - used);
	}
	free(chunk.memory);
}

static void put_pebs(struct dstrace_writer *writer, const struct dstrace_origin *at,
		     struct write_stream *stream, const void *data, size_t bytes)
{
	size_t count = bytes / pebs_record_size(&writer->metadata.pebs);

	put_step(writer, at, NOTE_DATA, (struct note_step){ .value = count * SAMPLE_RECORD_SIZE });
	save_samples(&writer->sink, &writer->metadata, at, stream->since, data, count);
	stream->since = at->time;
}

int dstrace_writer_data(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			const void *data, size_t bytes, struct dstrace_error *error)
{
	struct dstrace_origin at;
	struct write_stream *stream;
	int err = admit(writer, &at, origin, error);

	if (err || !bytes)
		return err;
	if (!is_pt(writer) && bytes % (is_pebs(writer) ? pebs_record_size(&writer->metadata.pebs)
						       : sizeof(struct bts_record)))
		return dstrace_fail(error, -EINVAL, "%zu bytes are no whole number of %s records",
				    bytes, is_pebs(writer) ? "PEBS" : "BTS");
	stream = find_stream(writer, &at);
	if (stream && is_pebs(writer))
		put_pebs(writer, &at, stream, data, bytes);
	else if (stream)
		(is_pt(writer) ? put_pt : put_bts)(writer, &at, stream, data, bytes);
	return status(writer, error);
}

int dstrace_writer_switch(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			  enum dstrace_sched reason, uint64_t wait_ns, struct dstrace_error *error)
{
	struct dstrace_origin at;
	int err = admit(writer, &at, origin, error);

	if (err)
		return err;
	put_step(writer, &at, NOTE_SWITCH,
		 (struct note_step){ .value = wait_ns, .reason = reason });
	if (dstrace_sched_is_in(reason))
		date_samples(writer, &at);
	return status(writer, error);
}

int dstrace_writer_gap(struct dstrace_writer *writer, const struct dstrace_origin *origin,
		       enum dstrace_loss reason, uint64_t lost, struct dstrace_error *error)
{
	struct dstrace_origin at;
	const struct write_stream *stream;
	int err = admit(writer, &at, origin, error);

	if (err)
		return err;
	put_step(writer, &at, NOTE_GAP, (struct note_step){ .value = lost, .reason = reason });
	stream = find_stream(writer, &at);
	if (is_pebs(writer)) {
		if (lost && loss_lost_data(reason))
			sink_put_event(&writer->sink, &at, PERF_RECORD_LOST_SAMPLES, 0, &lost,
				       sizeof(lost), NULL);
	} else if (stream && reason != DSTRACE_LOSS_SWITCHES) {
		struct aux_record loss = { stream->offset, 0, PERF_AUX_FLAG_TRUNCATED };

		sink_put_event(&writer->sink, &at, PERF_RECORD_AUX, 0, &loss, sizeof(loss), NULL);
	}
	/* In a new queue, perf does not decode across the gap. */
	if (is_pt(writer) && loss_lost_data(reason))
		end_stream(writer, at.tid, at.cpu);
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
