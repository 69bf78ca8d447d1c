// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* perf's chunks of BTS are few and large, so one scan lists them all. */
#include "backend_bts/bts_foreign.h"
#include "base/error.h"
#include "decode/bts.h"
#include "perf_read/aux_losses.h"
#include "perf_read/listed.h"
#include "perf_read/sideband.h"

/* The trace data of one thread. */
struct bts_stream {
	pid_t tid;
	uint64_t read_to;
	struct losses losses;
};

struct bts_scan {
	struct dstrace_trace *trace;
	struct table streams; /* by tid */
	uint64_t position;
};

/* The functions that return bool fail only for lack of memory. */
static bool add_step(struct bts_scan *scan, struct step step)
{
	step.position = scan->position;
	return listed_add_step(scan->trace, step);
}

static bool add_gap(struct bts_scan *scan, pid_t tid, enum dstrace_loss reason)
{
	struct step gap = { .type = DSTRACE_ITEM_GAP, .tid = tid, .cpu = -1, .reason = reason };

	return add_step(scan, gap);
}

/* Those up to @end in the stream. */
static bool place_losses(struct bts_scan *scan, struct bts_stream *stream, uint64_t end)
{
	struct loss loss;

	while (losses_take(&stream->losses, 0, end, &loss)) {
		if (!add_gap(scan, stream->tid, loss.reason))
			return false;
	}
	return true;
}

static struct bts_stream *find_stream(struct bts_scan *scan, pid_t tid)
{
	struct bts_stream *stream = table_get(&scan->streams, tid);

	if (stream)
		return stream;
	stream = arena_alloc(&scan->trace->machine.arena, sizeof(*stream));
	if (!stream || !table_put(&scan->streams, tid, stream))
		return NULL;
	stream->tid = tid;
	return stream;
}

static bool add_chunk(struct bts_scan *scan, const struct record *record,
		      const struct auxtrace_record *chunk)
{
	struct bts_stream *stream = find_stream(scan, chunk->tid);
	struct step part = { .type = DSTRACE_ITEM_BRANCHES, .tid = chunk->tid, .cpu = chunk->cpu };
	uint64_t done = 0;
	struct loss loss;

	if (!stream)
		return false;
	if (chunk->tid == -1)
		scan->trace->info.flags |= DSTRACE_TRACE_PER_CPU;
	/* Nothing says how one snapshot joins on to the one before. */
	if (scan->trace->auxtrace.snapshot && stream->read_to &&
	    !add_gap(scan, chunk->tid, DSTRACE_LOSS_OVERFLOW))
		return false;
	stream->read_to = chunk->stream_offset + record->data_size;

	while (losses_take(&stream->losses, chunk->stream_offset, record->data_size, &loss)) {
		uint64_t before = loss.offset - loss.offset % sizeof(struct bts_record);

		if (before > done) {
			part.data_offset = record->data_offset + done;
			part.data_size = before - done;
			done = before;
			if (!add_step(scan, part))
				return false;
		}
		if (!add_gap(scan, chunk->tid, loss.reason))
			return false;
	}
	part.data_offset = record->data_offset + done;
	part.data_size = record->data_size - done;
	return add_step(scan, part);
}

/* The sample id that follows begins with the thread, if it has one. */
static bool add_loss(struct bts_scan *scan, struct record *record, struct loss loss)
{
	int32_t pid_and_tid[2] = { -1, -1 };
	struct bts_stream *stream;

	if (scan->trace->sample_id_fields & PERF_SAMPLE_TID)
		record_take(record, pid_and_tid, sizeof(pid_and_tid));
	stream = find_stream(scan, pid_and_tid[1]);
	return stream && array_add(&stream->losses.list, loss) &&
	       place_losses(scan, stream, stream->read_to);
}

static int scan_record(struct bts_scan *scan, struct record *record, struct dstrace_error *error)
{
	struct auxtrace_record chunk;
	struct aux_record aux;
	bool added = true;

	switch (record->type) {
	case RECORD_AUXTRACE:
		if (!record_take(record, &chunk, sizeof(chunk)))
			return records_damaged(&scan->trace->records, record->offset, error);
		added = add_chunk(scan, record, &chunk);
		break;
	case PERF_RECORD_AUX:
		if (!record_take(record, &aux, sizeof(aux)))
			return records_damaged(&scan->trace->records, record->offset, error);
		if (loss_after(&aux).reason)
			added = add_loss(scan, record, loss_after(&aux));
		break;
	case PERF_RECORD_LOST:
		added = add_gap(scan, -1, DSTRACE_LOSS_LOG_FULL);
		break;
	default:
		/* A chunk may span an exec, so the code from before it has to stay. */
		if (record->type == PERF_RECORD_COMM)
			record->misc &= ~PERF_RECORD_MISC_COMM_EXEC;
		return sideband_load(scan->trace, record, error);
	}
	return added ? 0 : dstrace_no_memory(error);
}

/* Places the losses whose data never came, and frees the streams. */
static bool finish(struct bts_scan *scan)
{
	bool added = true;

	for (size_t i = 0; i < scan->streams.room; i++) {
		struct bts_stream *stream = scan->streams.slots[i].value;

		if (!stream)
			continue;
		added = added && place_losses(scan, stream, UINT64_MAX);
		free(stream->losses.list.at);
	}
	free(scan->streams.slots);
	return added;
}

int bts_load_foreign(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct bts_scan scan = { .trace = trace, .position = trace->header.data.offset };
	struct record record;
	int err = 0;

	while (!err && scan.position < trace->records.end) {
		err = records_read(&trace->records, scan.position, &record, error);
		if (err)
			break;
		err = scan_record(&scan, &record, error);
		scan.position = record.next;
	}
	return finish(&scan) ? err : dstrace_no_memory(error);
}
