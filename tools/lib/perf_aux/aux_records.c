// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "perf_aux/aux_records.h"
#include "base/error.h"
#include "perf_read/samples.h"

/* These come between the registers and the trace, and take 8 bytes each. */
#define LATE_FIELDS                                                                \
	(PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE | \
	 PERF_SAMPLE_CODE_PAGE_SIZE)

/* These return 0, -EBADMSG or -ENOMEM. */

static int add_chunk(struct aux_records *aux, struct aux_chunk chunk)
{
	return array_add(&aux->chunks, chunk) ? 0 : -ENOMEM;
}

static int note_data(struct aux_records *aux, struct record record)
{
	struct auxtrace_record header;

	if (!record_take(&record, &header, sizeof(header)))
		return -EBADMSG;
	return add_chunk(aux, (struct aux_chunk){
				      .type = record.type,
				      .tid = header.tid,
				      .cpu = header.cpu,
				      .tsc = header.reference,
				      .snapshot = { header.stream_offset,
						    { record.data_offset, record.data_size } },
			      });
}

/* A sample need not have its CPU, but its id tells. */
static int note_cpus(struct aux_records *aux, struct dstrace_trace *trace, struct record record)
{
	struct id_index_entry entry;
	uint64_t count = 0;

	record_take(&record, &count, sizeof(count));
	while (count-- && record_take(&record, &entry, sizeof(entry))) {
		int *cpu = arena_alloc(&trace->events, sizeof(*cpu));

		if (!cpu || !table_put(&aux->cpus, entry.id, cpu))
			return -ENOMEM;
		*cpu = (int)entry.cpu;
	}
	return 0;
}

/* The offset of its data in the file serves as that in the stream. */
static int note_sample(struct aux_records *aux, struct dstrace_trace *trace, struct record record)
{
	const struct tsc_clock *clock = &trace->hardware.clock;
	struct aux_chunk chunk = { .type = record.type };
	struct record start = record;
	struct full_sample full;
	uint64_t id = 0, size, offset;
	const int *cpu;

	trace->info.samples_beside++;
	if (!aux->sampled)
		return 0;
	if (!sample_take(trace, &record, &full))
		return -EBADMSG;
	if (!(full.event->attr.sample_type & PERF_SAMPLE_AUX))
		return 0;
	if (!record_skip(&record, __builtin_popcountll(full.event->attr.sample_type & LATE_FIELDS),
			 sizeof(uint64_t)) ||
	    !record_take(&record, &size, sizeof(size)) || size > record.left)
		return -EBADMSG;
	/* With more than one event, perf gives each sample an identifier. */
	record_take(&start, &id, sizeof(id));
	cpu = table_get(&aux->cpus, id);
	offset = record.next - record.left;
	chunk.tid = full.tid;
	chunk.cpu = cpu ? *cpu : full.cpu;
	chunk.time = full.sample.time;
	chunk.tsc = clock->mult ? tsc_from_ns(clock, chunk.time) : 0;
	/* Nothing can be decoded with no PSB. */
	if (psb_first((const uint8_t *)record.body, size) == size)
		return add_chunk(aux, chunk);
	chunk.snapshot = (struct snapshot){ offset, { offset, size } };
	if (!array_add(&aux->timeline.moments,
		       ((struct moment){ chunk.time, record.offset, MOMENT_AUX_SAMPLE, full.pid,
					 full.tid, chunk.cpu, false, aux->timeline.rounds })))
		return -ENOMEM;
	return add_chunk(aux, chunk);
}

static int note_loss(struct aux_records *aux, struct dstrace_trace *trace, struct record record)
{
	struct aux_record body;
	struct moment at;

	if (!moment_of(trace, &record, &at))
		return -EBADMSG;
	if (record.type == PERF_RECORD_LOST)
		return add_chunk(
			aux, (struct aux_chunk){ record.type, at.tid, at.cpu, .time = at.time });
	if (!record_take(&record, &body, sizeof(body)))
		return -EBADMSG;
	if (!loss_after(&body).reason)
		return 0;
	return array_add(&aux->losses, ((struct aux_loss){ at.tid, at.cpu, loss_after(&body) }))
		       ? 0
		       : -ENOMEM;
}

static int note_record(struct aux_records *aux, struct dstrace_trace *trace, struct record record)
{
	switch (record.type) {
	case RECORD_AUXTRACE:
		return note_data(aux, record);
	case RECORD_ID_INDEX:
		return aux->sampled ? note_cpus(aux, trace, record) : 0;
	case PERF_RECORD_SAMPLE:
		return note_sample(aux, trace, record);
	case PERF_RECORD_AUX:
	case PERF_RECORD_LOST:
		return note_loss(aux, trace, record);
	default:
		return 0;
	}
}

static int note_records(struct aux_records *aux, struct dstrace_trace *trace,
			struct dstrace_error *error)
{
	struct records *records = &trace->records;
	struct record record;

	for (uint64_t at = trace->header.data.offset; at < records->end; at = record.next) {
		int err = records_read(records, at, &record, error);

		if (err)
			return err;
		/* These tell of places in the AUX area, which say nothing of a sample's copy. */
		if (record.type == PERF_RECORD_AUX && aux->sampled)
			continue;
		err = timeline_note(&aux->timeline, trace, &record, error);
		if (err)
			return err;
		err = note_record(aux, trace, record);
		if (err)
			return err == -EBADMSG ? records_damaged(records, at, error)
					       : dstrace_no_memory(error);
	}
	return 0;
}

int aux_records_load(struct aux_records *aux, struct dstrace_trace *trace,
		     struct dstrace_error *error)
{
	int err, later;

	for (size_t i = 0; i < trace->sampled_events.count; i++)
		aux->sampled |= trace->auxtrace.kind == AUXTRACE_PT &&
				(trace->sampled_events.at[i]->attr.sample_type & PERF_SAMPLE_AUX);
	err = note_records(aux, trace, error);
	if (err && err != -EBADMSG)
		return err;
	later = timeline_load(&aux->timeline, trace, err ? NULL : error);
	return later == -ENOMEM ? dstrace_no_memory(error) : err ?: later;
}

void aux_records_free(struct aux_records *aux)
{
	timeline_free(&aux->timeline);
	free(aux->chunks.at);
	free(aux->losses.at);
	free(aux->cpus.slots);
}
