// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * perf has a stream of PT for each CPU, or for each thread. Only timestamps tell which thread ran
 * and what was mapped. So one pass over the packets cuts the streams into steps wherever either
 * changes. Without times, perf_read/eras.h tells the mappings of a thread's stream.
 */
#include "backend_pt/pt_foreign.h"
#include "backend_pt/pt_place.h"
#include "base/error.h"
#include "base/search.h"
#include "perf_read/aux_losses.h"
#include "perf_read/eras.h"
#include "perf_read/listed.h"
#include "perf_read/snapshots.h"

#define NO_STREAM UINT64_MAX

/* What a reading does with each packet. */
enum reading {
	BY_TIME,
	PASS_OVER,
	SEE,
	PLACE,
};

struct queue {
	int32_t id;	       /* the CPU, or the thread */
	struct snapshot chunk; /* the latest */
	struct losses losses;
	struct pt_place place;
	bool joined; /* as in struct aux_data */
	uint64_t now;
	const struct moment *arrival; /* of its thread, on a CPU */
	struct step step;	      /* the one being made */
};

struct pt_scan {
	struct dstrace_trace *trace;
	struct timeline timeline;
	bool timed; /* both the records and the trace have times */
	struct eras *eras;
	enum reading reading;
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

/* A gap in the queue's own @stream makes decoding wait for a PSB. One in NO_STREAM does not. */
static void add_gap(struct pt_scan *scan, struct queue *queue, enum dstrace_loss reason,
		    uint64_t stream)
{
	struct step gap = queue->step;

	gap.type = DSTRACE_ITEM_GAP;
	gap.reason = reason;
	gap.stream = stream;
	add_step(scan, gap);
}

static void add_loss_here(struct pt_scan *scan, struct queue *queue, enum dstrace_loss reason)
{
	add_gap(scan, queue, reason, queue->step.stream);
	queue->place = (struct pt_place){ .context = queue->place.context };
	queue->joined = false;
}

/* A CPU's chunk names the thread that perf was started on. Any other may have run there too. */
static bool thread_is_known(const struct pt_scan *scan)
{
	const struct dstrace_trace *trace = scan->trace;

	return !trace->shared_streams || trace->machine.tasks.count <= 1 ||
	       (scan->timed &&
		(trace->auxtrace_pt.switch_records || scan->timeline.has_switch_samples));
}

/*
 * The packet at @offset shows that code ran. Starts a new step if the thread or its mappings
 * differ.
 */
static void attribute(struct pt_scan *scan, struct queue *queue, uint64_t offset, bool starting)
{
	uint64_t time = pt_time(&scan->trace->hardware, queue->place.context.tsc), position;
	bool first = queue->step.position == UINT64_MAX;
	const struct moment *arrival = NULL;

	if (time <= queue->now && !starting && !first)
		return;
	if (time > queue->now)
		queue->now = time;
	if (scan->trace->shared_streams && thread_is_known(scan))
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

static bool is_in_doubt(const struct queue *queue)
{
	return queue->step.reason == STEP_HAS_NO_MAPPINGS;
}

/*
 * From @offset on, the queue has the mappings of @position. Packets in doubt are decoded with none,
 * so that decoding goes on right after them, and not only at a PSB.
 */
static void move_to(struct pt_scan *scan, struct queue *queue, uint64_t offset, uint64_t position)
{
	bool doubt = position == IN_DOUBT;

	if (doubt == is_in_doubt(queue) && (doubt || position == queue->step.position))
		return;
	/* Nothing has run before the first address, so the packets there can have its mappings. */
	if (queue->step.position != UINT64_MAX || is_in_doubt(queue))
		cut(scan, queue, offset);
	queue->step.reason = doubt ? STEP_HAS_NO_MAPPINGS : 0;
	if (doubt)
		add_gap(scan, queue, DSTRACE_LOSS_REMAPPED, NO_STREAM);
	else
		queue->step.position = position;
}

static void take_packet(struct pt_scan *scan, struct queue *queue, const struct packet *packet,
			uint64_t offset)
{
	enum packet_kind type = packet->kind;
	bool was_in_user = queue->place.in_user;
	struct sighting sighting;
	uint64_t position;

	pt_context_update(&queue->place.context, &scan->trace->hardware, packet);
	if (scan->reading == BY_TIME) {
		if (type == PKT_TNT || type == PKT_TIP || type == PKT_PGE)
			attribute(scan, queue, offset, type == PKT_PGE);
		return;
	}
	/* An overflow may hide the start of a program. */
	if (type == PKT_OVF && scan->reading == SEE)
		eras_see_loss(scan->eras);
	if (!pt_sight(&queue->place, packet, &sighting) || scan->reading == PASS_OVER)
		return;
	if (scan->reading == SEE) {
		eras_see(scan->eras, sighting);
		return;
	}
	position = eras_place(scan->eras, sighting);
	/* The decoder gives a step's last packets to the next, unless the kernel was entered. */
	if (!was_in_user || !is_in_doubt(queue))
		move_to(scan, queue, offset, position);
}

/* Returns how many bytes it is done with, which is all of them if they are the @last. */
static size_t scan_packets(struct pt_scan *scan, struct queue *queue, const uint8_t *bytes,
			   size_t size, uint64_t offset, bool last)
{
	struct packets packets = packets_in(bytes, size);
	size_t start = 0;

	if (!queue->place.synced) {
		start = psb_first(bytes, size);
		queue->place.synced = start < size;
		return queue->place.synced || last ? start : size - PSB_SIZE;
	}
	packets.item_size = queue->place.context.item_size;
	for (; packets_next(&packets); start = packets.end)
		take_packet(scan, queue, &packets.packet, offset + start);
	if (start == size || (!packets.bad && !last && start))
		return start;
	queue->place.synced = false;
	return start + 1;
}

static int read_packets(struct pt_scan *scan, struct queue *queue, enum reading reading,
			uint64_t offset, uint64_t end, struct dstrace_error *error)
{
	scan->reading = reading;
	while (offset < end) {
		size_t size = end - offset < RECORDS_VIEW_MAX ? end - offset : RECORDS_VIEW_MAX;
		const char *bytes;
		int err = records_view(&scan->trace->records, offset, size, &bytes, error);

		if (err)
			return err;
		offset += scan_packets(scan, queue, (const uint8_t *)bytes, size, offset,
				       offset + size == end);
	}
	return 0;
}

static int add_part(struct pt_scan *scan, struct queue *queue, uint64_t offset, uint64_t end,
		    struct dstrace_error *error)
{
	uint64_t position = eras_position(scan->eras);
	const struct pt_place start = queue->place;
	int err;

	if (position != IN_DOUBT) {
		move_to(scan, queue, offset, position);
		return eras_are_ahead(scan->eras)
			       ? read_packets(scan, queue, PASS_OVER, offset, end, error)
			       : 0;
	}
	err = read_packets(scan, queue, SEE, offset, end, error);
	eras_settle(scan->eras);
	queue->place = start;
	return err ?: read_packets(scan, queue, PLACE, offset, end, error);
}

static int add_untimed(struct pt_scan *scan, struct queue *queue, uint64_t offset, uint64_t end,
		       struct dstrace_error *error)
{
	int err = 0;

	while (offset < end && !err) {
		const struct aux_data data = {
			.stream = queue->id,
			.tid = queue->step.tid,
			.offset = queue->chunk.stream_offset + (offset - queue->chunk.data.offset),
			.size = end - offset,
			.unit = 1,
			.snapshot = scan->trace->auxtrace_pt.snapshot,
			.joined = queue->joined,
		};
		uint64_t size = eras_begin_part(scan->eras, &data);

		err = add_part(scan, queue, offset, offset + size, error);
		queue->joined = true;
		offset += size;
	}
	return err;
}

/* Makes steps of the bytes of the queue's chunk from @start up to @end. */
static int add_data(struct pt_scan *scan, struct queue *queue, uint64_t start, uint64_t end,
		    struct dstrace_error *error)
{
	int err;

	start += queue->chunk.data.offset;
	end += queue->chunk.data.offset;
	queue->step.data_offset = start;
	err = scan->timed ? read_packets(scan, queue, BY_TIME, start, end, error)
			  : add_untimed(scan, queue, start, end, error);
	if (!err)
		cut(scan, queue, end);
	return err;
}

static int add_chunk(struct pt_scan *scan, uint64_t offset, struct dstrace_error *error)
{
	struct auxtrace_record header;
	struct snapshot chunk;
	struct record record;
	struct queue *queue;
	uint64_t done = 0;
	struct loss loss;
	int err = records_read(&scan->trace->records, offset, &record, error);

	if (err || !record_take(&record, &header, sizeof(header)))
		return records_damaged(&scan->trace->records, offset, error);
	chunk = (struct snapshot){ header.stream_offset, { record.data_offset, record.data_size } };
	queue = find_queue(scan, header.tid, header.cpu);
	if (!queue)
		return 0;
	if (!thread_is_known(scan))
		queue->step.tid = -1;
	scan->trace->hardware.tsc = header.reference;
	/* perf stops tracing while it takes a snapshot, so even two that overlap have a gap. */
	if (scan->trace->auxtrace_pt.snapshot && queue->chunk.data.size) {
		done = snapshot_overlap(&scan->trace->records, &queue->chunk, &chunk, 1);
		queue->joined = false;
		if (done || snapshot_adjoins(&queue->chunk, &chunk))
			add_gap(scan, queue, DSTRACE_LOSS_OVERFLOW, NO_STREAM);
		else
			add_loss_here(scan, queue, DSTRACE_LOSS_OVERFLOW);
	}
	queue->chunk = chunk;
	while (losses_take(&queue->losses, chunk.stream_offset, chunk.data.size, &loss)) {
		if (loss.offset > done) {
			err = add_data(scan, queue, done, loss.offset, error);
			if (err)
				return err;
			done = loss.offset;
		}
		add_loss_here(scan, queue, loss.reason);
	}
	return add_data(scan, queue, done, chunk.data.size, error);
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
				      .stream = NO_STREAM });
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
		err = timeline_note(&scan->timeline, scan->trace, &record, error);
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
			add_loss_here(scan, queue, loss.reason);
		free(queue->losses.list.at);
	}
	array_sort(&scan->steps, compare_steps);
	for (size_t i = 0; i < scan->steps.count && !scan->no_memory; i++)
		scan->no_memory = !listed_add_step(scan->trace, scan->steps.at[i]);
	scan->no_memory |= !eras_close(scan->eras);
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
	scan.timed = trace->info.timed && (trace->sample_id_fields & PERF_SAMPLE_TIME);
	/* What comes before any damage is still read. */
	err = note_records(&scan, error);
	later = timeline_load(&scan.timeline, trace, err ? NULL : error);
	if (later == -EBADMSG) {
		err = err ?: later;
		later = 0;
	}
	scan.eras = eras_open(trace, &scan.timeline);
	for (size_t i = 0; scan.eras && i < scan.chunks.count && !later; i++)
		later = add_chunk(&scan, scan.chunks.at[i], err ? NULL : error);
	finish(&scan);
	if (scan.no_memory || later == -ENOMEM)
		return dstrace_no_memory(error);
	return err ? err : later;
}
