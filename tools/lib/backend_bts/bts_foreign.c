// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * perf's chunks of BTS are few and large, and have no times. Each is cut into steps wherever the
 * thread's mappings were replaced, as far as perf_aux/eras.h can tell where that was.
 */
#include <sys/param.h>

#include "backend_bts/bts_foreign.h"
#include "base/error.h"
#include "decode/bts.h"
#include "perf_aux/aux_records.h"
#include "perf_aux/eras.h"
#include "perf_read/listed.h"

#define RECORD_SIZE   sizeof(struct bts_record)
#define BATCH_RECORDS 256

/* The trace data of one thread. */
struct bts_stream {
	struct aux_data data;
	struct losses losses;
	struct snapshot last; /* chunk */
	uint64_t arrived;     /* the last target in user mode */
	struct step step;     /* the one being made: branches, or a gap for those in doubt */
};

struct bts_scan {
	struct dstrace_trace *trace;
	struct aux_records aux;
	struct eras *eras;
	struct table streams; /* by tid */
	bool no_memory;
};

static struct bts_stream *find_stream(struct bts_scan *scan, pid_t tid)
{
	struct bts_stream *stream = table_get(&scan->streams, tid);

	if (stream)
		return stream;
	stream = arena_alloc(&scan->trace->machine.arena, sizeof(*stream));
	if (!stream || !table_put(&scan->streams, tid, stream)) {
		scan->no_memory = true;
		return NULL;
	}
	stream->data = (struct aux_data){
		.stream = tid,
		.tid = tid,
		.unit = RECORD_SIZE,
		.snapshot = scan->trace->auxtrace.snapshot,
	};
	stream->step = (struct step){ .tid = tid, .cpu = -1 };
	return stream;
}

static void end_step(struct bts_scan *scan, struct bts_stream *stream)
{
	struct step *step = &stream->step;

	if (step->data_size || step->value)
		scan->no_memory |= !listed_add_step(scan->trace, *step);
	*step = (struct step){ .tid = step->tid, .cpu = step->cpu, .position = step->position };
}

static void add_gap(struct bts_scan *scan, struct bts_stream *stream, enum dstrace_loss reason)
{
	struct step gap = { .type = DSTRACE_ITEM_GAP, .tid = -1, .cpu = -1, .reason = reason };

	if (stream) {
		end_step(scan, stream);
		stream->data.joined = false;
		stream->arrived = 0;
		gap.tid = stream->step.tid;
		gap.position = stream->step.position;
	}
	scan->no_memory |= !listed_add_step(scan->trace, gap);
}

/* Adds the @size bytes at @offset in the file. If they are IN_DOUBT, they are one record. */
static void add_records(struct bts_scan *scan, struct bts_stream *stream, uint64_t offset,
			uint64_t size, uint64_t position)
{
	struct step *step = &stream->step;

	if (position == IN_DOUBT) {
		if (step->data_size)
			end_step(scan, stream);
		step->type = DSTRACE_ITEM_GAP;
		step->reason = DSTRACE_LOSS_REMAPPED;
		step->value++;
		return;
	}
	if (!step->data_size || step->position != position) {
		end_step(scan, stream);
		step->type = DSTRACE_ITEM_BRANCHES;
		step->position = position;
		step->data_offset = offset;
	}
	step->data_size = offset + size - step->data_offset;
}

static bool is_user(uint64_t address)
{
	return address && !is_kernel_address(address);
}

/* A return to where the last branch led ends an interrupt or a fault, which changes no mapping. */
static struct sighting sight(struct bts_stream *stream, const struct bts_record *record)
{
	struct sighting sighting = { record->from, record->to, false };

	if (is_user(record->to)) {
		sighting.begins_run = !is_user(record->from) && record->to != stream->arrived;
		stream->arrived = record->to;
	}
	return sighting;
}

enum reading {
	PASS_OVER,
	SEE,
	PLACE,
};

static int read_part(struct bts_scan *scan, struct bts_stream *stream, struct file_section part,
		     enum reading reading, struct dstrace_error *error)
{
	for (uint64_t done = 0; part.size - done >= RECORD_SIZE;) {
		struct bts_record records[BATCH_RECORDS];
		size_t count = MIN((part.size - done) / RECORD_SIZE, BATCH_RECORDS);
		int err = records_copy(&scan->trace->records, part.offset + done, records,
				       count * RECORD_SIZE, error);

		if (err)
			return err;
		for (size_t i = 0; i < count; i++, done += RECORD_SIZE) {
			struct sighting sighting = sight(stream, &records[i]);

			if (reading == PASS_OVER || (!sighting.from && !sighting.to))
				continue;
			if (reading == SEE)
				eras_see(scan->eras, sighting);
			else
				add_records(scan, stream, part.offset + done, RECORD_SIZE,
					    eras_place(scan->eras, sighting));
		}
	}
	return 0;
}

static int add_part(struct bts_scan *scan, struct bts_stream *stream, struct file_section part,
		    struct dstrace_error *error)
{
	uint64_t position = eras_position(scan->eras), arrived = stream->arrived;
	int err;

	if (position != IN_DOUBT) {
		add_records(scan, stream, part.offset, part.size, position);
		return eras_are_ahead(scan->eras) ? read_part(scan, stream, part, PASS_OVER, error)
						  : 0;
	}
	err = read_part(scan, stream, part, SEE, error);
	eras_settle(scan->eras);
	stream->arrived = arrived;
	return err ?: read_part(scan, stream, part, PLACE, error);
}

/* Adds the bytes of @chunk from @start up to @end. */
static int add_data(struct bts_scan *scan, struct bts_stream *stream, const struct snapshot *chunk,
		    uint64_t start, uint64_t end, struct dstrace_error *error)
{
	int err = 0;

	while (start < end && !err) {
		struct file_section part = { .offset = chunk->data.offset + start };

		stream->data.offset = chunk->stream_offset + start;
		stream->data.size = end - start;
		part.size = eras_begin_part(scan->eras, &stream->data);
		err = add_part(scan, stream, part, error);
		stream->data.joined = true;
		start += part.size;
	}
	return err;
}

static int add_chunk(struct bts_scan *scan, const struct aux_chunk *header,
		     struct dstrace_error *error)
{
	const struct snapshot chunk = header->snapshot;
	struct bts_stream *stream = find_stream(scan, header->tid);
	uint64_t done = 0;
	struct loss loss;
	int err = 0;

	if (!stream)
		return 0;
	if (header->tid == -1)
		scan->trace->info.flags |= DSTRACE_TRACE_PER_CPU;
	stream->step.cpu = header->cpu;
	/* perf stops tracing while it takes a snapshot, so even two that overlap have a gap. */
	if (stream->data.snapshot && stream->last.data.size) {
		done = snapshot_overlap(&scan->trace->records, &stream->last, &chunk, RECORD_SIZE);
		add_gap(scan, stream, DSTRACE_LOSS_OVERFLOW);
	}
	stream->last = chunk;

	while (!err && losses_take(&stream->losses, chunk.stream_offset, chunk.data.size, &loss)) {
		uint64_t before = MAX(done, loss.offset - loss.offset % RECORD_SIZE);

		err = add_data(scan, stream, &chunk, done, before, error);
		add_gap(scan, stream, loss.reason);
		done = before;
	}
	err = err ?: add_data(scan, stream, &chunk, done, chunk.data.size, error);
	end_step(scan, stream);
	return err;
}

static int add_chunks(struct bts_scan *scan, struct dstrace_error *error)
{
	const struct aux_records *aux = &scan->aux;
	int err = 0;

	for (size_t i = 0; i < aux->losses.count; i++) {
		struct bts_stream *stream = find_stream(scan, aux->losses.at[i].tid);

		scan->no_memory |=
			stream && !array_add(&stream->losses.list, aux->losses.at[i].loss);
	}
	for (size_t i = 0; i < aux->chunks.count && !err; i++) {
		if (aux->chunks.at[i].type == PERF_RECORD_LOST)
			add_gap(scan, NULL, DSTRACE_LOSS_LOG_FULL);
		else
			err = add_chunk(scan, &aux->chunks.at[i], error);
	}
	return err;
}

/* Places the losses whose data never came, and frees the rest. */
static void finish(struct bts_scan *scan)
{
	for (size_t i = 0; i < scan->streams.room; i++) {
		struct bts_stream *stream = scan->streams.slots[i].value;
		struct loss loss;

		if (!stream)
			continue;
		while (losses_take(&stream->losses, 0, UINT64_MAX, &loss))
			add_gap(scan, stream, loss.reason);
		free(stream->losses.list.at);
	}
	scan->no_memory |= !eras_close(scan->eras);
	aux_records_free(&scan->aux);
	free(scan->streams.slots);
}

int bts_load_foreign(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct bts_scan scan = { .trace = trace };
	int err = aux_records_load(&scan.aux, trace, error), later = 0;

	scan.eras = eras_open(trace, &scan.aux.timeline);
	/* What comes before any damage is still read. */
	if (scan.eras && (!err || err == -EBADMSG))
		later = add_chunks(&scan, err ? NULL : error);
	finish(&scan);
	if (scan.no_memory || later == -ENOMEM)
		return dstrace_no_memory(error);
	return err ? err : later;
}
