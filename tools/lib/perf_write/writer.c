// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The writer turns events into perf records. Its memory depends only on the number of live threads:
 * each step of a thread (data, a gap or a switch) links to the one before it in the file, and only
 * the end of each such chain is kept here.
 *
 * Room runs out in two stages. First the trace ends: no step is taken any more, but mappings and
 * code are, since the data before may need them. Then the sink is full. What ends the file, with a
 * gap and a tail for each chain, has had its room all along.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/loss.h"
#include "perf_write/save_kernel.h"
#include "perf_write/save_memory.h"
#include "perf_write/save_moment.h"
#include "perf_write/writer.h"

#define KNOWN_FLAGS \
	(DSTRACE_TRACE_USER | DSTRACE_TRACE_KERNEL | DSTRACE_TRACE_PER_CPU | DSTRACE_TRACE_EMULATED)

/* The most data in one step, and so the most that one damaged byte costs. */
#define STEP_BYTES (64 << 10)

/* More than a step has beside its data. */
#define STEP_OVERHEAD 320

/* A gap, a tail and its entry in the index. */
#define CHAIN_END_BYTES (STEP_OVERHEAD + 96)

/* The trace leaves this share of the file for what has to be saved after it, such as JIT code. */
#define LATE_SHARE 16
#define LATE_MOST  (16 << 20)

#define LEAST_TO_BEGIN (16 << 10)

struct chain {
	pid_t pid;
	pid_t tid;
	int cpu;
	uint64_t last_step;
};

void writer_note_shortage(struct dstrace_writer *writer)
{
	const struct room *room = &writer->sink.store.room;
	const char *fix = "Make room, or record elsewhere";
	char cause[128];
	int code = room_explain(room, cause, sizeof(cause));

	if (code == -EFBIG)
		fix = writer->options.compress ? "Raise that limit"
					       : "Raise that limit, or compress";
	writer->status.limit = room->limit;
	dstrace_describe(&writer->shortage, code, "%s. %s.", cause, fix);
}

void writer_end_trace(struct dstrace_writer *writer)
{
	if (!writer->out_of_room)
		writer_note_shortage(writer);
	writer->out_of_room = true;
}

static int status(struct dstrace_writer *writer, struct dstrace_error *error)
{
	const char *label = writer->destination.label;
	int code = writer->sink.failure;
	bool full = code == -ENOSPC || code == -EDQUOT || code == -EFBIG;

	if (writer->sink.full)
		writer_end_trace(writer);
	if (code == STORE_OVERWRITTEN)
		return dstrace_fail(
			error, code,
			"cannot write %s: another program has overwritten it, so the recording is lost. Choose another output file.",
			label);
	if (code)
		return dstrace_fail(error, code, "cannot write %s: %s.%s", label, strerror(-code),
				    full ? " Make room, or record elsewhere." : "");
	if (writer->out_of_room && !writer->pumped)
		return dstrace_fail(error, writer->shortage.code, "cannot write %s: %s", label,
				    writer->shortage.message);
	return 0;
}

static void count_owed(struct dstrace_writer *writer)
{
	writer->sink.owed =
		metadata_owed(&writer->metadata) + writer->chains.count * CHAIN_END_BYTES;
}

uint64_t writer_room(struct dstrace_writer *writer, uint64_t wanted)
{
	const struct sink *sink = &writer->sink;
	uint64_t size = sink->store.size + (sink->store.packing ? 0 : sink->buffered + wanted);
	uint64_t late = MIN(MIN(size, sink->store.room.most) / LATE_SHARE, LATE_MOST);
	uint64_t room = writer->out_of_room ? 0 : sink_room(&writer->sink, wanted + late);

	return room > late ? room - late : 0;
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
	store_free(&writer->sink.store);
	free(writer);
}

static int begin_file(struct dstrace_writer *writer, const char *path, int fd,
		      char *const *command_line, struct dstrace_error *error)
{
	struct sink *sink = &writer->sink;
	int err = path ? destination_open(&writer->destination, path, error)
		       : destination_open_fd(&writer->destination, fd, error);

	if (!err) {
		saved_files_begin(&writer->files);
		store_open(&sink->store, writer->destination.fd, writer->destination.regular,
			   writer->options.max_size);
		metadata_begin(&writer->metadata, sink, &writer->options, command_line);
		count_owed(writer);
		if (sink_room(sink, LEAST_TO_BEGIN) < LEAST_TO_BEGIN)
			writer_end_trace(writer);
		else
			writer->backend->write->put_start(writer);
		err = status(writer, error) ?: dstrace_writer_flush(writer, error);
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
	writer->sink.version = NOTE_VERSION;
	writer->shortage.size = sizeof(writer->shortage);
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

const struct dstrace_writer_status *dstrace_writer_status(struct dstrace_writer *writer)
{
	const struct destination *destination = &writer->destination;

	writer->status = (struct dstrace_writer_status){
		.size = sizeof(writer->status),
		.bytes = writer->sink.store.size,
		.fd = destination->fd,
		.limit = writer->status.limit,
		.limit_reason = writer->shortage.message,
		.moved_to = *destination->moved_to ? destination->moved_to : NULL,
		.rescued = destination->rescued,
	};
	return &writer->status;
}

int dstrace_writer_flush(struct dstrace_writer *writer, struct dstrace_error *error)
{
	if (!writer->finished)
		metadata_flush(&writer->metadata, &writer->sink);
	return status(writer, error);
}

int dstrace_writer_commit(struct dstrace_writer *writer, struct dstrace_error *error)
{
	int err = dstrace_writer_flush(writer, error);

	return err ? err : destination_commit(&writer->destination, error);
}

/* Copies the caller's origin, and fails if an earlier write has failed. */
static int admit(struct dstrace_writer *writer, struct dstrace_origin *at,
		 const struct dstrace_origin *given, struct dstrace_error *error)
{
	int err = dstrace_copy_struct(at, sizeof(*at), given, error);

	if (err)
		return err;
	if (writer->finished)
		return dstrace_fail(error, -EINVAL, "a finished recording takes no more events");
	writer->time = MAX(writer->time, at->time);
	return status(writer, error);
}

/* NULL if there is no memory, or no room to end one more. */
static struct chain *find_chain(struct dstrace_writer *writer, const struct dstrace_origin *at)
{
	struct chain *chain = table_get(&writer->chains, at->tid);

	if (chain)
		return chain;
	if (sink_room(&writer->sink, CHAIN_END_BYTES) < CHAIN_END_BYTES) {
		writer->sink.full = true;
		return NULL;
	}
	chain = malloc(sizeof(*chain));
	if (!chain || !table_put(&writer->chains, at->tid, chain)) {
		free(chain);
		writer->sink.failure = -ENOMEM;
		return NULL;
	}
	*chain = (struct chain){ .pid = at->pid, .tid = at->tid, .cpu = at->cpu };
	count_owed(writer);
	return chain;
}

/* So that it gets a gap if the trace ends before it runs. A trace of CPUs names every task. */
static void expect_thread(struct dstrace_writer *writer, const struct dstrace_origin *at)
{
	if (!(writer->options.flags & DSTRACE_TRACE_PER_CPU))
		find_chain(writer, at);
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

bool writer_begin_step(struct dstrace_writer *writer, const struct dstrace_origin *at,
		       enum note_kind kind, struct note_step step, size_t most)
{
	struct chain *chain = find_chain(writer, at);
	struct sink *sink = &writer->sink;

	if (!chain)
		return false;
	step.previous = chain->last_step;
	if (!sink_begin_step(sink, at, kind, &step, most))
		return false;
	chain->last_step = sink->written + (sink->step - sink->buffer);
	chain->cpu = at->cpu;
	return true;
}

/* Returns how many of @wanted bytes the thread's next step may take; if too few, the trace ends. */
static size_t admit_step(struct dstrace_writer *writer, const struct dstrace_origin *at,
			 size_t least, size_t wanted)
{
	size_t room = find_chain(writer, at) ? writer_room(writer, STEP_OVERHEAD + wanted) : 0;

	if (room >= STEP_OVERHEAD + least)
		return room - STEP_OVERHEAD;
	writer_end_trace(writer);
	return 0;
}

bool writer_has_room(struct dstrace_writer *writer, const struct dstrace_origin *at, size_t bytes)
{
	uint64_t wanted = writer_estimate(writer, NULL, bytes);

	return find_chain(writer, at) && writer_room(writer, wanted) >= wanted;
}

uint64_t writer_estimate(struct dstrace_writer *writer, const char *data, size_t bytes)
{
	const struct trace_event *event = &writer->metadata.event;
	uint64_t size = 0;

	for (size_t done = 0, part; done < bytes; done += part) {
		uint64_t plain, packed;

		part = MIN(bytes - done, STEP_BYTES);
		plain = (uint64_t)part * event->stored_size / event->record_size;
		/* The file has the records in another form, which may compress half as well. */
		packed = data ? 2 * store_try_packing(&writer->sink.store, data + done, part)
			      : plain;
		size += STEP_OVERHEAD + MIN(plain, packed);
	}
	return size;
}

static void put_gap(struct dstrace_writer *writer, const struct dstrace_origin *at,
		    enum dstrace_loss reason, uint64_t lost)
{
	struct write_stream *stream = find_stream(writer, at);
	struct note_step step = { .value = lost, .reason = reason };

	/* It bears on the names in every thread, so a reader has to know of it from the start. */
	if (stream && reason == DSTRACE_LOSS_LOG_FULL)
		sink_index_next(&writer->sink);
	if (!stream || !writer_begin_step(writer, at, NOTE_GAP, step, GAP_SPAN_MAX))
		return;
	writer->backend->write->put_gap(writer, at, stream, reason, lost);
	sink_end_step(&writer->sink);
}

static void put_chain_end(struct dstrace_writer *writer, const struct chain *chain)
{
	struct dstrace_origin last = { .pid = chain->pid,
				       .tid = chain->tid,
				       .cpu = chain->cpu,
				       .time = MAX(writer->time, writer->sink.clock) + 1 };
	struct dstrace_origin at = { .pid = chain->pid, .tid = chain->tid, .cpu = -1 };
	struct sink *sink = &writer->sink;

	sink->paying = true;
	if (writer->out_of_room)
		put_gap(writer, &last, DSTRACE_LOSS_NO_ROOM, 0);
	if (chain->last_step) {
		sink_index_next(sink);
		sink_put_note(sink, &at, NOTE_TAIL, &chain->last_step, sizeof(chain->last_step));
	}
	sink->paying = false;
}

static void end_chain(struct dstrace_writer *writer, pid_t tid)
{
	struct chain *chain = table_get(&writer->chains, tid);

	if (chain)
		put_chain_end(writer, chain);
	free(table_take(&writer->chains, tid));
	count_owed(writer);
	writer_end_stream(writer, tid, -1);
}

static void end_file(struct dstrace_writer *writer)
{
	struct sink *sink = &writer->sink;
	int err;

	for (size_t i = 0; i < writer->chains.room; i++) {
		if (writer->chains.slots[i].value)
			put_chain_end(writer, writer->chains.slots[i].value);
	}
	sink->owed = metadata_owed(&writer->metadata);
	saved_files_finish(&writer->files, sink);
	sink->paying = true;
	sink_put_end(sink);
	if (writer->destination.regular)
		metadata_finish(&writer->metadata, sink);
	sink_drain(sink);
	err = store_finish(&sink->store);
	sink->failure = sink->failure ?: err;
}

int dstrace_writer_finish(struct dstrace_writer *writer, struct dstrace_error *error)
{
	int err = 0;

	if (!writer->finished && destination_committed(&writer->destination)) {
		writer->finished = true;
		end_file(writer);
		if (writer->sink.failure != STORE_OVERWRITTEN)
			err = destination_settle(&writer->destination, error);
	}
	return err ?: status(writer, error);
}

int dstrace_writer_close(struct dstrace_writer *writer, struct dstrace_error *error)
{
	struct destination *destination;
	bool told;
	int err, closed;

	if (!writer)
		return 0;
	destination = &writer->destination;
	told = writer->finished;
	err = dstrace_writer_finish(writer, error);
	closed = destination_close(destination);
	writer->sink.failure = writer->sink.failure ?: closed;
	err = err ?: status(writer, error);
	if (!told && *destination->moved_to)
		err = dstrace_fail(error, -ESTALE,
				   "%s was moved, removed or replaced. The recording is in %s.",
				   destination->label, destination->moved_to);
	free_writer(writer);
	return err;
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
	expect_thread(writer, &at);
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
	expect_thread(writer, &at);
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

bool writer_begin_chunk(struct dstrace_writer *writer, const struct dstrace_origin *at,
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

	if (!writer_begin_step(writer, at, NOTE_DATA, step,
			       sizeof(struct perf_event_header) + sizeof(chunk) + chunk.size))
		return false;
	sink_put_plain(&writer->sink, RECORD_AUXTRACE, &chunk, sizeof(chunk));
	stream->offset += chunk.size;
	writer->metadata.chunks++;
	count_owed(writer);
	return true;
}

/* Tells perf that AUX data was truncated, unless only switches were lost. */
void writer_put_aux_gap(struct dstrace_writer *writer, const struct dstrace_origin *at,
			struct write_stream *stream, enum dstrace_loss reason, uint64_t lost UNUSED)
{
	struct aux_record loss = { stream->offset, 0, PERF_AUX_FLAG_TRUNCATED };

	if (reason != DSTRACE_LOSS_SWITCHES)
		sink_put_event(&writer->sink, at, PERF_RECORD_AUX, 0, &loss, sizeof(loss), NULL);
}

static void put_data(struct dstrace_writer *writer, const struct dstrace_origin *at,
		     struct write_stream *stream, const char *data, size_t bytes)
{
	const struct trace_event *event = &writer->metadata.event;

	while (bytes && !writer->sink.failure) {
		size_t wanted = MIN(bytes, STEP_BYTES) / event->record_size * event->stored_size;
		/* Ever smaller steps would use up the last of the room, and hold next to nothing.
		 */
		size_t room = admit_step(writer, at, MIN(wanted, STEP_BYTES / 64), wanted);
		size_t taken;

		if (!room)
			break;
		taken = writer->backend->write->put_data(writer, at, stream, data, bytes,
							 room / event->stored_size *
								 event->record_size);
		data += taken;
		bytes -= taken;
	}
	writer->records_lost += bytes / event->record_size;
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
		put_data(writer, &at, stream, data, bytes);
	return status(writer, error);
}

int dstrace_writer_switch(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			  enum dstrace_sched reason, uint64_t wait_ns, struct dstrace_error *error)
{
	struct dstrace_origin at;
	int err = admit(writer, &at, origin, error);

	if (err)
		return err;
	if (admit_step(writer, &at, 1, 1) &&
	    writer_begin_step(writer, &at, NOTE_SWITCH,
			      (struct note_step){ .value = wait_ns, .reason = reason }, 0))
		sink_end_step(&writer->sink);
	if (dstrace_sched_is_in(reason))
		date_samples(writer, &at);
	return status(writer, error);
}

int dstrace_writer_gap(struct dstrace_writer *writer, const struct dstrace_origin *origin,
		       enum dstrace_loss reason, uint64_t lost, struct dstrace_error *error)
{
	struct dstrace_origin at;
	int err = admit(writer, &at, origin, error);

	if (err)
		return err;
	if (admit_step(writer, &at, 1, 1))
		put_gap(writer, &at, reason, lost);
	else
		writer->gaps_lost += loss_is_counted(reason);
	return status(writer, error);
}

int dstrace_writer_moment(struct dstrace_writer *writer, const struct dstrace_origin *origin,
			  const struct dstrace_moment *given,
			  const struct dstrace_stack_part *stack, size_t parts,
			  struct dstrace_error *error)
{
	struct dstrace_moment moment;
	struct dstrace_origin at;
	int err = admit(writer, &at, origin, error)
			  ?: dstrace_copy_struct(&moment, sizeof(moment), given, error);

	if (err)
		return err;
	if (moment.kind < DSTRACE_MOMENT_FAULT || moment.kind > DSTRACE_MOMENT_EXIT)
		return dstrace_fail(error, -EINVAL,
				    "there is no moment of kind %u: see enum dstrace_moment_kind",
				    moment.kind);
	save_moment(&writer->sink, &at, sink_offset(&writer->sink), &moment, stack, parts);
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
