// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * perf has a stream of PT for each CPU, or for each thread. Only timestamps tell which thread ran
 * and what was mapped. So one pass over the packets cuts the streams into steps wherever either
 * changes. Without times, perf_aux/eras.h tells the mappings of a thread's stream.
 */
#include "backend_pt/pt_foreign.h"
#include "backend_pt/pt_place.h"
#include "backend_pt/pt_samples.h"
#include "base/error.h"
#include "base/search.h"
#include "perf_aux/eras.h"
#include "perf_read/listed.h"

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
	size_t stretch;		      /* of samples: its latest, from 1 */
};

struct pt_scan {
	struct dstrace_trace *trace;
	struct aux_records aux;
	bool timed; /* both the records and the trace have times */
	struct eras *eras;
	enum reading reading;
	struct table queues;
	steps_t steps; /* a place is first the order of making */
	stretches_t stretches;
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
		(trace->auxtrace_pt.switch_records || scan->aux.timeline.has_switch_samples));
}

/*
 * A sample may begin between two threads' switches, in the kernel. If its own thread is the one
 * that comes, tracing has already started for that.
 */
static bool begins_before_arrival(const struct pt_scan *scan, const struct queue *queue)
{
	uint64_t time = queue->now;
	const struct moment *next = timeline_arrival(&scan->aux.timeline, queue->id, &time, true);

	return scan->aux.sampled && next && next->tid == queue->step.tid;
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
		arrival =
			timeline_arrival(&scan->aux.timeline, queue->id, &queue->now,
					 starting || (first && begins_before_arrival(scan, queue)));
	position = timeline_position(&scan->aux.timeline, queue->now);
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

/* The next step takes its thread and time from its own packets. */
static void end_stretch(struct pt_scan *scan, struct queue *queue)
{
	add_loss_here(scan, queue, DSTRACE_LOSS_UNSAMPLED);
	queue->step.position = UINT64_MAX;
	queue->step.reason = 0;
}

static int add_sample(struct pt_scan *scan, struct queue *queue, const struct aux_chunk *sample,
		      struct dstrace_error *error)
{
	struct records *records = &scan->trace->records;
	struct file_section data = sample->snapshot.data;
	uint64_t done = data.size ? pt_samples_overlap(records, queue->chunk.data, data) : 0;
	bool whole = !queue->stretch && pt_samples_begin_stream(records, data);
	struct stretch stretch = { .cpu = queue->id };
	size_t first;
	int err;

	if (!queue->stretch && !whole)
		add_gap(scan, queue, DSTRACE_LOSS_UNSAMPLED, NO_STREAM);
	if (!data.size)
		return 0;
	if (queue->stretch && !done)
		end_stretch(scan, queue);
	if (!done && thread_is_known(scan))
		queue->step.tid = sample->tid;
	first = scan->steps.count;
	queue->chunk = sample->snapshot;
	err = add_data(scan, queue, done, data.size, error);
	if (!done) {
		if (!whole)
			stretch.start = first < scan->steps.count ? scan->steps.at[first].time
								  : sample->time;
		if (!array_add(&scan->stretches, stretch))
			return dstrace_no_memory(error);
		queue->stretch = scan->stretches.count;
	}
	scan->stretches.at[queue->stretch - 1].end = sample->time;
	return err;
}

static int add_chunk(struct pt_scan *scan, const struct aux_chunk *header,
		     struct dstrace_error *error)
{
	struct queue *queue = find_queue(scan, header->tid, header->cpu);
	const struct snapshot chunk = header->snapshot;
	uint64_t done = 0;
	struct loss loss;
	int err;

	if (!queue)
		return 0;
	if (!thread_is_known(scan))
		queue->step.tid = -1;
	scan->trace->hardware.tsc = header->tsc;
	if (header->type == PERF_RECORD_SAMPLE)
		return add_sample(scan, queue, header, error);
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

static void add_log_gap(struct pt_scan *scan, const struct aux_chunk *lost)
{
	add_step(scan, (struct step){ .type = DSTRACE_ITEM_GAP,
				      .reason = DSTRACE_LOSS_LOG_FULL,
				      .tid = -1,
				      .cpu = lost->cpu,
				      .time = lost->time,
				      .stream = NO_STREAM });
}

static int add_chunks(struct pt_scan *scan, struct dstrace_error *error)
{
	const struct aux_records *aux = &scan->aux;
	int err = 0;

	for (size_t i = 0; i < aux->losses.count; i++) {
		const struct aux_loss *loss = &aux->losses.at[i];
		struct queue *queue = find_queue(scan, loss->tid, loss->cpu);

		scan->no_memory |= queue && !array_add(&queue->losses.list, loss->loss);
	}
	/* With no times these go first, since any of the data may have come after them. */
	for (size_t i = 0; i < aux->chunks.count; i++) {
		if (aux->chunks.at[i].type == PERF_RECORD_LOST)
			add_log_gap(scan, &aux->chunks.at[i]);
	}
	for (size_t i = 0; i < aux->chunks.count && !err; i++) {
		if (aux->chunks.at[i].type != PERF_RECORD_LOST)
			err = add_chunk(scan, &aux->chunks.at[i], error);
	}
	return err;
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
		if (queue->stretch)
			end_stretch(scan, queue);
	}
	if (scan->aux.sampled && scan->timed && scan->trace->shared_streams)
		scan->no_memory |=
			!pt_samples_add_gaps(&scan->steps, &scan->stretches, &scan->aux.timeline);
	array_sort(&scan->steps, compare_steps);
	if (scan->aux.sampled)
		scan->no_memory |= !pt_samples_merge_gaps(&scan->steps);
	for (size_t i = 0; i < scan->steps.count && !scan->no_memory; i++)
		scan->no_memory = !listed_add_step(scan->trace, scan->steps.at[i]);
	scan->no_memory |= !eras_close(scan->eras);
	aux_records_free(&scan->aux);
	free(scan->queues.slots);
	free(scan->stretches.at);
	free(scan->steps.at);
}

int pt_load_foreign(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct pt_scan scan = { .trace = trace };
	int err, later = 0;

	trace->shared_streams = trace->auxtrace_pt.per_cpu;
	if (trace->shared_streams)
		trace->info.flags |= DSTRACE_TRACE_PER_CPU;
	scan.timed = trace->info.timed && (trace->sample_id_fields & PERF_SAMPLE_TIME);
	err = aux_records_load(&scan.aux, trace, error);
	scan.eras = eras_open(trace, &scan.aux.timeline);
	/* What comes before any damage is still read. */
	if (scan.eras && (!err || err == -EBADMSG))
		later = add_chunks(&scan, err ? NULL : error);
	finish(&scan);
	if (scan.no_memory || later == -ENOMEM)
		return dstrace_no_memory(error);
	return err ? err : later;
}
