// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * perf has a stream of PT for each CPU, or for each thread. Only timestamps tell which thread ran
 * and what was mapped. So one pass over the packets cuts the streams into steps wherever either
 * changes.
 */
#include "backend_pt/pt_foreign.h"
#include "base/error.h"
#include "base/search.h"
#include "perf_read/aux_losses.h"
#include "perf_read/listed.h"
#include "perf_read/timeline.h"

struct queue {
	int32_t id; /* the CPU, or the thread */
	bool begun;
	bool synced;
	struct losses losses;
	struct pt_context context;
	uint64_t now;
	const struct moment *arrival; /* of its thread, on a CPU */
	struct step step;	      /* the one being made */
};

struct pt_scan {
	struct dstrace_trace *trace;
	struct timeline timeline;
	struct table queues;
	ARRAY(uint64_t) chunks;	  /* offsets of their records */
	ARRAY(struct step) steps; /* a place is first the order of making */
	bool no_memory;
};

static struct queue *find_queue(struct pt_scan *scan, pid_t tid, int cpu)
{
	int32_t id = scan->trace->shared_streams ? cpu : tid;
	struct queue *queue = table_get(&scan->queues, id);

	if (queue)
		return queue;
	queue = arena_alloc(&scan->trace->machine.arena, sizeof(*queue));
	if (!queue || !table_put(&scan->queues, id, queue)) {
		scan->no_memory = true;
		return NULL;
	}
	queue->id = id;
	queue->step = (struct step){
		.type = DSTRACE_ITEM_BRANCHES,
		.tid = tid,
		.cpu = scan->trace->shared_streams ? cpu : -1,
		.stream = (uint32_t)id,
		.position = UINT64_MAX,
	};
	return queue;
}

static void add_step(struct pt_scan *scan, struct step step)
{
	step.place = scan->steps.count;
	scan->no_memory |= !array_add(&scan->steps, step);
}

/* Ends the queue's step at @offset in the file, where its next one begins. */
static void cut(struct pt_scan *scan, struct queue *queue, uint64_t offset)
{
	queue->step.data_size = offset - queue->step.data_offset;
	if (queue->step.data_size)
		add_step(scan, queue->step);
	queue->step.data_offset = offset;
	queue->step.data_size = 0;
	queue->step.time = queue->now;
}

static void add_gap(struct pt_scan *scan, struct queue *queue, enum dstrace_loss reason)
{
	struct step gap = queue->step;

	gap.type = DSTRACE_ITEM_GAP;
	gap.reason = reason;
	add_step(scan, gap);
	queue->synced = false;
}

/*
 * The packet at @offset shows that code ran. Starts a new step if the thread or its mappings
 * differ.
 */
static void attribute(struct pt_scan *scan, struct queue *queue, uint64_t offset, bool starting)
{
	uint64_t time = pt_time(&scan->trace->hardware, queue->context.tsc), position;
	bool first = queue->step.position == UINT64_MAX;
	const struct moment *arrival = NULL;

	if (time <= queue->now && !starting && !first)
		return;
	if (time > queue->now)
		queue->now = time;
	if (scan->trace->shared_streams)
		arrival = timeline_arrival(&scan->timeline, queue->id, &queue->now, starting);
	position = timeline_position(&scan->timeline, queue->now);
	if (first)
		queue->step.time = queue->now;
	else if (arrival != queue->arrival || position != queue->step.position)
		cut(scan, queue, offset);
	if (arrival)
		queue->step.tid = arrival->tid;
	queue->arrival = arrival;
	queue->step.position = position;
}

/* Returns how many bytes it is done with, which is all of them if they are the @last. */
static size_t scan_packets(struct pt_scan *scan, struct queue *queue, const uint8_t *bytes,
			   size_t size, uint64_t offset, bool last)
{
	struct packets packets;
	size_t start = 0;

	if (!queue->synced) {
		start = psb_first(bytes, size);
		queue->synced = start < size;
		return queue->synced || last ? start : size - PSB_SIZE;
	}
	if (!packets_open(&packets, bytes, size)) {
		scan->no_memory = true;
		return size;
	}
	for (; packets_next(&packets); start = packets.end) {
		enum pt_packet_type type = packets.packet.type;

		pt_context_update(&queue->context, &scan->trace->hardware, &packets.packet);
		if (type == ppt_tnt_8 || type == ppt_tnt_64 || type == ppt_tip ||
		    type == ppt_tip_pge)
			attribute(scan, queue, offset + start, type == ppt_tip_pge);
	}
	packets_close(&packets);
	if (start == size || (!packets.bad && !last && start))
		return start;
	queue->synced = false;
	return start + 1;
}

/* Makes steps of the file's bytes from @offset up to @end. */
static int add_data(struct pt_scan *scan, struct queue *queue, uint64_t offset, uint64_t end,
		    struct dstrace_error *error)
{
	queue->step.data_offset = offset;
	while (scan->timeline.timed && offset < end) {
		size_t size = end - offset < RECORDS_VIEW_MAX ? end - offset : RECORDS_VIEW_MAX;
		const char *bytes;
		int err = records_view(&scan->trace->records, offset, size, &bytes, error);

		if (err)
			return err;
		offset += scan_packets(scan, queue, (const uint8_t *)bytes, size, offset,
				       offset + size == end);
	}
	cut(scan, queue, end);
	return 0;
}

static int add_chunk(struct pt_scan *scan, uint64_t offset, struct dstrace_error *error)
{
	struct auxtrace_record chunk;
	struct record record;
	struct queue *queue;
	uint64_t done = 0;
	struct loss loss;
	int err = records_read(&scan->trace->records, offset, &record, error);

	if (err || !record_take(&record, &chunk, sizeof(chunk)))
		return records_damaged(&scan->trace->records, offset, error);
	queue = find_queue(scan, chunk.tid, chunk.cpu);
	if (!queue)
		return 0;
	scan->trace->hardware.tsc = chunk.reference;
	/* Nothing says how one snapshot joins on to the one before. */
	if (scan->trace->auxtrace_pt.snapshot && queue->begun)
		add_gap(scan, queue, DSTRACE_LOSS_OVERFLOW);
	queue->begun = true;
	while (losses_take(&queue->losses, chunk.stream_offset, record.data_size, &loss)) {
		if (loss.offset > done) {
			err = add_data(scan, queue, record.data_offset + done,
				       record.data_offset + loss.offset, error);
			if (err)
				return err;
			done = loss.offset;
		}
		add_gap(scan, queue, loss.reason);
	}
	return add_data(scan, queue, record.data_offset + done, record.next, error);
}

static void add_loss(struct pt_scan *scan, const struct moment *moment, struct loss loss)
{
	struct queue *queue = find_queue(scan, moment->tid, moment->cpu);

	scan->no_memory |= !queue || !array_add(&queue->losses.list, loss);
}

static void add_log_gap(struct pt_scan *scan, const struct moment *moment)
{
	add_step(scan, (struct step){ .type = DSTRACE_ITEM_GAP,
				      .reason = DSTRACE_LOSS_LOG_FULL,
				      .tid = -1,
				      .cpu = moment->cpu,
				      .time = moment->time,
				      .stream = UINT64_MAX });
}

/* False if the record is damaged. */
static bool note_record(struct pt_scan *scan, struct record *record)
{
	struct aux_record aux;
	struct moment moment;

	switch (record->type) {
	case RECORD_AUXTRACE:
		scan->no_memory |= !array_add(&scan->chunks, record->offset);
		return true;
	case PERF_RECORD_AUX:
		if (!moment_of(scan->trace, record, &moment) ||
		    !record_take(record, &aux, sizeof(aux)))
			return false;
		if (loss_after(&aux).reason)
			add_loss(scan, &moment, loss_after(&aux));
		return true;
	case PERF_RECORD_LOST:
		if (!moment_of(scan->trace, record, &moment))
			return false;
		add_log_gap(scan, &moment);
		return true;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!moment_of(scan->trace, record, &moment))
			return false;
		scan->no_memory |= !array_add(&scan->timeline.moments, moment);
		return true;
	default:
		return true;
	}
}

static int note_records(struct pt_scan *scan, struct dstrace_error *error)
{
	struct records *records = &scan->trace->records;
	struct record record;

	for (uint64_t at = scan->trace->header.data.offset; at < records->end; at = record.next) {
		int err = records_read(records, at, &record, error);

		if (err)
			return err;
		if (!note_record(scan, &record))
			return records_damaged(records, at, error);
	}
	return 0;
}

static int compare_steps(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return a->time != b->time ? compare_keys(&a->time, &b->time)
				  : compare_keys(&a->place, &b->place);
}

/* Places the losses whose data never came, lists the steps in time order, and frees the rest. */
static void finish(struct pt_scan *scan)
{
	for (size_t i = 0; i < scan->queues.room; i++) {
		struct queue *queue = scan->queues.slots[i].value;
		struct loss loss;

		if (!queue)
			continue;
		if (losses_take(&queue->losses, 0, UINT64_MAX, &loss))
			add_gap(scan, queue, loss.reason);
		free(queue->losses.list.at);
	}
	array_sort(&scan->steps, compare_steps);
	for (size_t i = 0; i < scan->steps.count && !scan->no_memory; i++)
		scan->no_memory = !listed_add_step(scan->trace, scan->steps.at[i]);
	timeline_free(&scan->timeline);
	free(scan->queues.slots);
	free(scan->chunks.at);
	free(scan->steps.at);
}

int pt_load_foreign(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct pt_scan scan = { .trace = trace };
	int err, later;

	trace->shared_streams = trace->auxtrace_pt.per_cpu;
	if (trace->shared_streams)
		trace->info.flags |= DSTRACE_TRACE_PER_CPU;
	scan.timeline.timed = trace->info.timed && (trace->sample_id_fields & PERF_SAMPLE_TIME);
	/* What comes before any damage is still read. */
	err = note_records(&scan, error);
	later = timeline_load(&scan.timeline, trace, err ? NULL : error);
	if (later == -EBADMSG) {
		err = err ?: later;
		later = 0;
	}
	for (size_t i = 0; i < scan.chunks.count && !later; i++)
		later = add_chunk(&scan, scan.chunks.at[i], err ? NULL : error);
	finish(&scan);
	if (scan.no_memory || later == -ENOMEM)
		return dstrace_no_memory(error);
	return err ? err : later;
}
