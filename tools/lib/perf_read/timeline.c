// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "perf_read/timeline.h"
#include "base/error.h"
#include "base/search.h"
#include "perf_read/sideband.h"

/* In their order in a sample id. Each takes 8 bytes. */
static const uint64_t sample_id_order[] = {
	PERF_SAMPLE_TID,       PERF_SAMPLE_TIME, PERF_SAMPLE_ID,
	PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_CPU,	 PERF_SAMPLE_IDENTIFIER,
};

bool moment_of(const struct dstrace_trace *trace, const struct record *record,
	       struct moment *moment)
{
	uint64_t fields = trace->sample_id_fields;
	size_t left = record->left;

	*moment = (struct moment){ 0, record->offset, record->type, -1, -1, -1, false };
	for (size_t i = ARRAY_SIZE(sample_id_order); i--;) {
		uint64_t field = sample_id_order[i], value;

		if (!(fields & field))
			continue;
		if (left < sizeof(value))
			return false;
		left -= sizeof(value);
		memcpy(&value, record->body + left, sizeof(value));
		if (field == PERF_SAMPLE_IDENTIFIER) {
			/* What perf makes up has no id, and the layout of the first event. */
			const uint64_t *of_event = table_get(&trace->event_fields, value);

			fields = of_event ? *of_event : trace->first_event_fields;
		} else if (field == PERF_SAMPLE_CPU) {
			moment->cpu = (int32_t)value;
		} else if (field == PERF_SAMPLE_TIME) {
			moment->time = value;
		} else if (field == PERF_SAMPLE_TID) {
			moment->pid = (int32_t)value;
			moment->tid = (int32_t)(value >> 32);
		}
	}
	return true;
}

static int compare_moments(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	return a->time != b->time ? compare_keys(a, b) : compare_keys(&a->offset, &b->offset);
}

static bool add_switch(struct timeline *timeline, struct machine *machine,
		       const struct moment *moment)
{
	moments_t *switches = table_get(&timeline->switches, moment->cpu);

	if (!switches) {
		switches = arena_alloc(&machine->arena, sizeof(*switches));
		if (!switches || !table_put(&timeline->switches, moment->cpu, switches))
			return false;
	}
	return array_add(switches, *moment);
}

static bool is_replacement(const struct machine *machine, struct record record)
{
	const struct dstrace_space *space;
	struct mmap_record range;
	struct task_record fork;

	if (record.type == PERF_RECORD_COMM)
		return true;
	if (record.type == PERF_RECORD_FORK)
		return record_take(&record, &fork, sizeof(fork)) &&
		       machine_task_at(machine, record.offset, fork.tid);
	if (!record_take(&record, &range, sizeof(range)))
		return false;
	space = machine_space_at(machine, record.offset, range.pid);
	return space_find(space, range.start) || space_find(space, range.start + range.length - 1);
}

static int load_moment(struct timeline *timeline, struct dstrace_trace *trace, uint64_t position,
		       struct dstrace_error *error)
{
	struct moment *moment = &timeline->moments.at[position - 1];
	struct replacement replacement = { moment->time, position };
	struct record record;
	int err = records_read(&trace->records, moment->offset, &record, error);

	if (err)
		return err;
	if (record.type == PERF_RECORD_ITRACE_START || record.type == PERF_RECORD_SWITCH ||
	    record.type == PERF_RECORD_SWITCH_CPU_WIDE) {
		moment->out = record.misc & PERF_RECORD_MISC_SWITCH_OUT;
		/* A thread that has exited has lost its ids. */
		if (!moment->out && !machine_task(&trace->machine, moment->pid, moment->tid))
			return dstrace_no_memory(error);
		return add_switch(timeline, &trace->machine, moment) ? 0 : dstrace_no_memory(error);
	}
	/* With no way to tell when an exec happened, the code from before it has to stay. */
	if (!timeline->timed && record.type == PERF_RECORD_COMM)
		record.misc &= ~PERF_RECORD_MISC_COMM_EXEC;
	record.offset = position;
	if (timeline->timed && is_replacement(&trace->machine, record) &&
	    !array_add(&timeline->replacements, replacement))
		return dstrace_no_memory(error);
	err = sideband_load(trace, &record, error);
	return err == -EBADMSG ? records_damaged(&trace->records, moment->offset, error) : err;
}

int timeline_load(struct timeline *timeline, struct dstrace_trace *trace,
		  struct dstrace_error *error)
{
	int damage = 0;

	array_sort(&timeline->moments, compare_moments);
	for (size_t i = 1; i <= timeline->moments.count; i++) {
		int err = load_moment(timeline, trace, i, error);

		if (err && err != -EBADMSG)
			return err;
		damage = damage ?: err;
	}
	return damage;
}

uint64_t timeline_position(const struct timeline *timeline, uint64_t time)
{
	const struct replacement *passed = array_floor(&timeline->replacements, time);
	size_t next = passed ? passed - timeline->replacements.at + 1 : 0;

	return next < timeline->replacements.count ? timeline->replacements.at[next].position - 1
						   : timeline->moments.count;
}

const struct moment *timeline_arrival(const struct timeline *timeline, int cpu, uint64_t *time,
				      bool starting)
{
	const moments_t *switches = table_get(&timeline->switches, cpu);
	const struct moment *at = switches ? array_floor(switches, *time) : NULL;

	if (!switches)
		return NULL;
	if (!at)
		at = switches->at;
	while (starting && at->out && at + 1 < switches->at + switches->count)
		at++;
	if (*time < at->time)
		*time = at->time;
	while (at->out && at > switches->at)
		at--;
	return at;
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->switches.room; i++) {
		const moments_t *switches = timeline->switches.slots[i].value;

		if (switches)
			free(switches->at);
	}
	free(timeline->switches.slots);
	free(timeline->replacements.at);
	free(timeline->moments.at);
}
