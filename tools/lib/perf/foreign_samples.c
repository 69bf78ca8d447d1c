// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Reading perf's samples. They are put in order by their times, and each becomes a step. */
#include "base/error.h"
#include "perf/samples.h"
#include "perf/timeline.h"

/* 0 if the record tells of no loss. */
static enum dstrace_loss loss_of(uint32_t type)
{
	if (type == PERF_RECORD_LOST)
		return DSTRACE_LOSS_RING_FULL;
	if (type == PERF_RECORD_LOST_SAMPLES)
		return DSTRACE_LOSS_OVERFLOW;
	return type == PERF_RECORD_THROTTLE ? DSTRACE_LOSS_THROTTLED : 0;
}

static bool matters(uint32_t type)
{
	return type == PERF_RECORD_SAMPLE || type == PERF_RECORD_COMM || type == PERF_RECORD_FORK ||
	       type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || loss_of(type);
}

static bool date(const struct dstrace_trace *trace, struct record *record, struct moment *moment)
{
	struct full_sample full;

	if (record->type != PERF_RECORD_SAMPLE)
		return moment_of(trace, record, moment);
	if (!sample_take(trace, record, &full))
		return false;
	*moment = (struct moment){ full.sample.time, record->offset, record->type, full.pid,
				   full.tid,	     full.cpu,	     false };
	return true;
}

static int scan(struct dstrace_trace *trace, struct timeline *timeline, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	struct record record;
	struct moment moment;

	for (uint64_t at = trace->header.data.offset; at < records->end; at = record.next) {
		int err = records_read(records, at, &record, error);

		if (err)
			return err;
		if (!matters(record.type))
			continue;
		if (!date(trace, &record, &moment))
			return records_damaged(records, at, error);
		if (!array_add(&timeline->moments, moment))
			return dstrace_no_memory(error);
	}
	return 0;
}

static int add_step(struct dstrace_trace *trace, const struct moment *moment, uint64_t position,
		    struct dstrace_error *error)
{
	struct step step = {
		.type = DSTRACE_ITEM_GAP,
		.tid = moment->tid,
		.cpu = moment->cpu,
		.time = moment->time,
		.position = position,
		.reason = loss_of(moment->type),
	};
	struct record record;
	int err = records_read(&trace->records, moment->offset, &record, error);

	if (err)
		return err;
	if (record.type == PERF_RECORD_SAMPLE) {
		step.type = DSTRACE_ITEM_SAMPLES;
		step.data_offset = record.offset;
		step.data_size = step.reason = record.next - record.offset;
	}
	/* In the first of these an id comes before the count. */
	if (record.type == PERF_RECORD_LOST)
		record_take(&record, &step.value, sizeof(step.value));
	if (record.type == PERF_RECORD_LOST || record.type == PERF_RECORD_LOST_SAMPLES)
		record_take(&record, &step.value, sizeof(step.value));
	return machine_task(&trace->machine, moment->pid, moment->tid) &&
			       listed_add_step(trace, step)
		       ? 0
		       : dstrace_no_memory(error);
}

int foreign_samples_load(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct timeline timeline = { .timed = true };
	int damage, err;

	trace->read_step = listed_read_step;
	trace->first_place = 1;
	trace->info.timed = trace->sampled_events.at[0]->attr.sample_type & PERF_SAMPLE_TIME;
	damage = scan(trace, &timeline, error);
	err = damage && damage != -EBADMSG ? damage : timeline_load(&timeline, trace, error);
	for (size_t i = 0; i < timeline.moments.count && !err; i++) {
		const struct moment *moment = &timeline.moments.at[i];

		if (moment->type == PERF_RECORD_SAMPLE || loss_of(moment->type))
			err = add_step(trace, moment, i + 1, error);
	}
	timeline_free(&timeline);
	return err ?: damage;
}
