// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>

#include "base/error.h"
#include "base/search.h"
#include "perf_read/kcore.h"
#include "perf_read/samples.h"
#include "perf_read/sideband.h"
#include "perf_read/timeline.h"

#define RECORD_FINISHED_ROUND 68

/* In the switch_records of PT's AUXTRACE_INFO. Higher values promise records of their own. */
#define SWITCHES_ARE_SAMPLES 1

typedef ARRAY(struct window) windows_t;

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

	*moment = (struct moment){ 0, record->offset, record->type, -1, -1, -1, false, 0 };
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

	if (a->time != b->time)
		return compare_keys(a, b);
	return compare_keys(&a->offset, &b->offset) ?: b->out - a->out;
}

/* Each gives a switch out, and then one in. */
static bool note_sched_switch(struct timeline *timeline, const struct dstrace_trace *trace,
			      struct record record)
{
	struct moment moment = { .offset = record.offset, .type = record.type, .out = true };
	struct sched_switch sample;

	if (!sample_take_switch(trace, &record, &sample))
		return true;
	timeline->has_switch_samples = true;
	moment.time = sample.time;
	moment.cpu = sample.cpu;
	moment.pid = sample.pid;
	moment.tid = sample.tid;
	if (!array_add(&timeline->moments, moment))
		return false;
	moment.out = false;
	moment.pid = -1;
	moment.tid = sample.next_tid;
	return array_add(&timeline->moments, moment);
}

int timeline_note(struct timeline *timeline, const struct dstrace_trace *trace,
		  const struct record *record, struct dstrace_error *error)
{
	struct moment moment;

	switch (record->type) {
	case RECORD_FINISHED_ROUND:
		timeline->rounds++;
		return 0;
	case PERF_RECORD_SAMPLE:
		if (!trace->shared_streams ||
		    trace->auxtrace_pt.switch_records > SWITCHES_ARE_SAMPLES)
			return 0;
		return note_sched_switch(timeline, trace, *record) ? 0 : dstrace_no_memory(error);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		/* With -d. A loader maps code over data, which would pass for a patch of the code.
		 */
		if (trace->machine.needs_code && (record->misc & PERF_RECORD_MISC_MMAP_DATA))
			return 0;
		__attribute__((fallthrough));
	case PERF_RECORD_AUX:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_TEXT_POKE:
		if (!moment_of(trace, record, &moment))
			return records_damaged(&trace->records, record->offset, error);
		moment.round = timeline->rounds;
		return array_add(&timeline->moments, moment) ? 0 : dstrace_no_memory(error);
	default:
		return 0;
	}
}

/* The array in @table for @id, which is empty at first. NULL if there is no memory. */
static void *array_for(struct table *table, struct machine *machine, int32_t id)
{
	moments_t *array = table_get(table, id);

	if (array)
		return array;
	array = arena_alloc(&machine->arena, sizeof(*array));
	return array && table_put(table, id, array) ? array : NULL;
}

static void free_arrays(struct table *table)
{
	for (size_t i = 0; i < table->room; i++) {
		const moments_t *array = table->slots[i].value;

		if (array)
			free(array->at);
	}
	free(table->slots);
}

static bool add_switch(struct timeline *timeline, struct machine *machine,
		       const struct moment *moment)
{
	moments_t *switches = array_for(&timeline->switches, machine, moment->cpu);

	/* A thread that has exited has lost its ids. A tracepoint has a pid only on the way out. */
	if ((!moment->out || (moment->type == PERF_RECORD_SAMPLE && moment->tid > 0)) &&
	    !machine_task(machine, moment->pid, moment->tid))
		return false;
	return switches && array_add(switches, *moment);
}

static bool add_window(struct timeline *timeline, struct dstrace_trace *trace, uint64_t position,
		       struct record record)
{
	const struct moment *moment = &timeline->moments.at[position - 1];
	windows_t *windows = array_for(&timeline->windows, &trace->machine,
				       trace->shared_streams ? moment->cpu : moment->tid);
	struct window window = { .end = record.next, .before = position };
	struct aux_record aux;

	if (!windows)
		return false;
	if (record.type == PERF_RECORD_AUX) {
		if (!record_take(&record, &aux, sizeof(aux)))
			return true;
		window.end = aux.stream_offset + aux.size;
	}
	if (windows->count) {
		const struct window *last = &windows->at[windows->count - 1];

		window.after = last->before;
		window.end = MAX(window.end, last->end);
	}
	return array_add(windows, window);
}

/* Whether a mapping begins above @start and below @end. */
static bool maps_within(const struct dstrace_space *space, uint64_t start, uint64_t end)
{
	const struct dstrace_space *next = space_above(space, start);

	while (next && next->start < end && !next->object)
		next = space_above(space, next->start);
	return next && next->start < end;
}

/* The process in which @record replaces a name or a mapping, or -1. */
static pid_t replaces_in(const struct machine *machine, struct record record)
{
	const struct dstrace_space *space;
	struct comm_record comm;
	struct mmap_record range;
	struct task_record fork;

	if (record.type == PERF_RECORD_COMM)
		return record_take(&record, &comm, sizeof(comm)) ? comm.pid : -1;
	if (record.type == PERF_RECORD_FORK)
		return record_take(&record, &fork, sizeof(fork)) &&
				       machine_task_at(machine, record.offset, fork.tid)
			       ? fork.pid
			       : -1;
	if ((record.type != PERF_RECORD_MMAP && record.type != PERF_RECORD_MMAP2) ||
	    !record_take(&record, &range, sizeof(range)))
		return -1;
	space = machine_space_at(machine, record.offset, range.pid);
	return space_find(space, range.start) ||
			       maps_within(space, range.start, range.start + range.length)
		       ? range.pid
		       : -1;
}

/* @record has its position for an offset. */
static bool add_if_replacement(struct timeline *timeline, struct machine *machine,
			       const struct record *record)
{
	struct dated_position dated = { timeline->moments.at[record->offset - 1].time,
					record->offset };
	struct replacement replacement = {
		record->offset,
		record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC),
	};
	pid_t pid = replaces_in(machine, *record);
	replacements_t *list;

	if (pid == -1)
		return true;
	list = array_for(&timeline->replacements, machine, pid);
	return list && array_add(list, replacement) && array_add(&timeline->replacing, dated);
}

static int load_poke(struct timeline *timeline, struct dstrace_trace *trace, uint64_t position,
		     struct record *record, struct dstrace_error *error)
{
	struct dated_position dated = { timeline->moments.at[position - 1].time, position };
	bool timed = timeline->dated && trace->info.timed;
	int err = kcore_poke(trace, record, timed ? position : 0, error);

	if (!err && timed && !array_add(&timeline->replacing, dated))
		return dstrace_no_memory(error);
	return err;
}

static int load_moment(struct timeline *timeline, struct dstrace_trace *trace, uint64_t position,
		       struct dstrace_error *error)
{
	struct moment *moment = &timeline->moments.at[position - 1];
	struct record record;
	int err = records_read(&trace->records, moment->offset, &record, error);

	if (err)
		return err;
	switch (moment->type) {
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		moment->out = record.misc & PERF_RECORD_MISC_SWITCH_OUT;
		return add_switch(timeline, &trace->machine, moment) ? 0 : dstrace_no_memory(error);
	case PERF_RECORD_SAMPLE:
		return trace->has_samples || add_switch(timeline, &trace->machine, moment)
			       ? 0
			       : dstrace_no_memory(error);
	case PERF_RECORD_TEXT_POKE:
		return load_poke(timeline, trace, position, &record, error);
	case MOMENT_AUX_SAMPLE:
	case PERF_RECORD_AUX:
		return add_window(timeline, trace, position, record) ? 0 : dstrace_no_memory(error);
	default:
		break;
	}
	record.offset = position;
	if (!add_if_replacement(timeline, &trace->machine, &record))
		return dstrace_no_memory(error);
	err = sideband_load(trace, &record, error);
	return err == -EBADMSG ? records_damaged(&trace->records, moment->offset, error) : err;
}

int timeline_load(struct timeline *timeline, struct dstrace_trace *trace,
		  struct dstrace_error *error)
{
	int damage = 0;

	timeline->dated = trace->sample_id_fields & PERF_SAMPLE_TIME;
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
	const struct dated_position *passed = array_floor(&timeline->replacing, time);
	size_t next = passed ? passed - timeline->replacing.at + 1 : 0;

	return next < timeline->replacing.count ? timeline->replacing.at[next].position - 1
						: timeline->moments.count;
}

const replacements_t *timeline_replacements(const struct timeline *timeline, pid_t pid)
{
	return table_get(&timeline->replacements, pid);
}

struct window timeline_window(const struct timeline *timeline, int32_t stream, uint64_t offset)
{
	const windows_t *windows = table_get(&timeline->windows, stream);
	const struct window *passed = windows ? array_floor(windows, offset - 1) : NULL;
	size_t next = passed ? passed - windows->at + 1 : 0;

	if (windows && next < windows->count && windows->at[next].end >= offset)
		return windows->at[next];
	return (struct window){ UINT64_MAX, passed ? passed->before : 0, UINT64_MAX };
}

/* What perf makes up about the time before the trace has no thread. */
static bool is_of_other_thread(const struct moment *moment, pid_t tid)
{
	return moment->tid && moment->tid != tid;
}

/*
 * perf empties one buffer after another, in rounds. A record was made after the previous round
 * began, so only two that are more than a round apart are known to be in order.
 */
void timeline_widen(const struct timeline *timeline, pid_t pid, pid_t tid, struct window *window)
{
	const replacements_t *list = timeline->dated ? NULL : timeline_replacements(timeline, pid);
	const struct replacement *passed = list ? array_floor(list, window->after) : NULL;
	size_t inside = passed ? passed - list->at + 1 : 0;
	const struct moment *moments = timeline->moments.at;
	uint64_t first, last;

	if (!list)
		return;
	first = window->after ? moments[window->after - 1].round : 0;
	last = window->before == UINT64_MAX ? timeline->rounds : moments[window->before - 1].round;
	for (size_t i = inside; i-- && moments[list->at[i].position - 1].round + 1 >= first;) {
		if (is_of_other_thread(&moments[list->at[i].position - 1], tid))
			window->after = list->at[i].position - 1;
	}
	for (size_t i = inside;
	     i < list->count && moments[list->at[i].position - 1].round <= last + 1; i++) {
		if (is_of_other_thread(&moments[list->at[i].position - 1], tid))
			window->before = MAX(window->before, list->at[i].position + 1);
	}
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
	free_arrays(&timeline->switches);
	free_arrays(&timeline->windows);
	free_arrays(&timeline->replacements);
	free(timeline->replacing.at);
	free(timeline->moments.at);
}
