// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* perf's samples are sorted by time, and each becomes a step. */
#include "backend_pebs/pebs_foreign.h"
#include "base/error.h"
#include "perf_read/listed.h"
#include "perf_read/samples.h"
#include "perf_read/steps.h"
#include "perf_read/timeline.h"

/*
 * The kernel tells of a full ring once there is room again, which may be never. So perf ends
 * with the total of each event, in a LOST_SAMPLES that has no thread and no time.
 */
struct overruns {
	uint64_t told;
	uint64_t total;
};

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
	       type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 ||
	       type == PERF_RECORD_KSYMBOL || loss_of(type);
}

static bool date(const struct dstrace_trace *trace, struct record *record, struct moment *moment)
{
	struct full_sample full;

	if (record->type != PERF_RECORD_SAMPLE)
		return moment_of(trace, record, moment);
	if (!sample_take(trace, record, &full))
		return false;
	*moment = (struct moment){ full.sample.time, record->offset, record->type, full.pid,
				   full.tid,	     full.cpu,	     false,	   0 };
	return true;
}

/* 0 if the record has no count. */
static uint64_t count_lost(struct record record)
{
	uint64_t count = 0;

	/* An id comes first. */
	if (record.type == PERF_RECORD_LOST)
		record_skip(&record, 1, sizeof(uint64_t));
	if (record.type == PERF_RECORD_LOST || record.type == PERF_RECORD_LOST_SAMPLES)
		record_take(&record, &count, sizeof(count));
	return count;
}

static int scan(struct dstrace_trace *trace, struct timeline *timeline, struct overruns *overruns,
		struct dstrace_error *error)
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
		if (record.type == PERF_RECORD_LOST_SAMPLES && !moment.tid && !moment.time) {
			overruns->total += record.misc & MISC_FILTERED_OUT ? 0 : count_lost(record);
			continue;
		}
		if (record.type == PERF_RECORD_LOST)
			overruns->told += count_lost(record);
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
	/* Mappings share the ring with the samples. */
	if (record.type == PERF_RECORD_LOST)
		trace_lose_mappings(trace, position);
	step.value = count_lost(record);
	return machine_task(&trace->machine, moment->pid, moment->tid) &&
			       listed_add_step(trace, step)
		       ? 0
		       : dstrace_no_memory(error);
}

static bool add_untold_loss(struct dstrace_trace *trace, const struct timeline *timeline,
			    const struct overruns *overruns)
{
	size_t count = timeline->moments.count;
	struct step gap = {
		.type = DSTRACE_ITEM_GAP,
		.tid = -1,
		.cpu = -1,
		.time = count ? timeline->moments.at[count - 1].time : 0,
		.position = count,
		.reason = DSTRACE_LOSS_RING_FULL,
		.value = overruns->total - overruns->told,
	};

	return overruns->total <= overruns->told || listed_add_step(trace, gap);
}

int pebs_load_foreign(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct timeline timeline = {};
	struct overruns overruns = { 0 };
	int damage, err;

	trace->info.timed = trace->sampled_events.at[0]->attr.sample_type & PERF_SAMPLE_TIME;
	damage = scan(trace, &timeline, &overruns, error);
	err = damage && damage != -EBADMSG ? damage : timeline_load(&timeline, trace, error);
	if (err == -EBADMSG) {
		damage = err;
		err = 0;
	}
	for (size_t i = 0; i < timeline.moments.count && !err; i++) {
		const struct moment *moment = &timeline.moments.at[i];

		if (moment->type == PERF_RECORD_SAMPLE || loss_of(moment->type))
			err = add_step(trace, moment, i + 1, error);
	}
	if (!err && !add_untold_loss(trace, &timeline, &overruns))
		err = dstrace_no_memory(error);
	timeline_free(&timeline);
	return err ?: damage;
}
