// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A cursor turns steps into items. For all threads it reads straight through.
 * For one, it first follows that thread's chain back as far as it has to.
 */
#include "cursor/cursor.h"
#include "base/error.h"

static int view_records(struct dstrace_trace *trace, uint64_t offset, size_t count,
			const struct bts_record **records, struct dstrace_error *error)
{
	const char *bytes = NULL;
	int err = records_view(&trace->records, offset, count * sizeof(**records), &bytes, error);

	*records = (const struct bts_record *)bytes;
	return err;
}

/* Counts @wanted down through the data of @step, from its end. */
static int count_back(struct dstrace_cursor *cursor, const struct step *step, uint64_t *wanted,
		      struct dstrace_error *error)
{
	uint64_t left = step->data_size / sizeof(struct bts_record);

	if (step->type == DSTRACE_ITEM_SAMPLES) {
		samples_count_back(cursor, step, wanted);
		return 0;
	}
	if (cursor->pt) {
		cursor->skip = step->data_size > *wanted ? step->data_size - *wanted : 0;
		*wanted -= step->data_size - cursor->skip;
		return 0;
	}
	while (left && *wanted) {
		size_t count = left < BATCH_RECORDS ? left : BATCH_RECORDS;
		const struct bts_record *records;
		int err;

		left -= count;
		err = view_records(cursor->trace, step->data_offset + left * sizeof(*records),
				   count, &records, error);
		if (err)
			return err;
		left += bts_skip_to_last(records, count, wanted);
	}
	cursor->skip = left * sizeof(struct bts_record);
	return 0;
}

static bool is_wanted(const struct dstrace_cursor *cursor, const struct step *step)
{
	return cursor->options.switches ||
	       !(step->type == DSTRACE_ITEM_SWITCH ||
		 (step->type == DSTRACE_ITEM_GAP && step->reason == DSTRACE_LOSS_SWITCHES));
}

static int follow_chain(struct dstrace_cursor *cursor, uint64_t place, uint64_t *wanted,
			struct dstrace_error *error)
{
	struct dstrace_trace *trace = cursor->trace;
	struct step step;

	for (; place && *wanted; place = step.previous) {
		uint64_t next = place;
		int err = trace->read_step(trace, &next, &step, error);

		if (err < 0)
			return err;
		if (!err || step.place != place || step.tid != cursor->options.thread->tid)
			return records_damaged(&trace->records, place, error);
		if (!is_wanted(cursor, &step))
			continue;
		if (!array_add(&cursor->places, place))
			return dstrace_no_memory(error);
		err = cursor->options.last ? count_back(cursor, &step, wanted, error) : 0;
		if (err)
			return err;
	}
	return 0;
}

int cursor_rewind(struct dstrace_cursor *cursor, uint64_t wanted, struct dstrace_error *error)
{
	struct dstrace_trace *trace = cursor->trace;
	const struct recorded_task *task = trace->machine.tasks.at[cursor->options.thread->index];
	int err = 0;

	cursor->places.count = 0;
	for (size_t i = task->tails.count; i-- && !err;)
		err = follow_chain(cursor, task->tails.at[i], &wanted, &cursor->damage);
	if (err && err != -EBADMSG)
		return dstrace_fail(error, err, "%s", cursor->damage.message);
	cursor->place = wanted ? trace->first_place : cursor->places.at[cursor->places.count - 1];
	return !wanted;
}

static int open_checker(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct dstrace_trace *trace = cursor->trace;
	const struct pt_cpu *cpu = &trace->hardware.cpu;

	if (trace->info.kind != DSTRACE_TRACE_BTS ||
	    !bts_needs_check(cpu->family, cpu->model, trace->info.flags))
		return 0;
	if (!trace->code)
		trace->code = code_open(&trace->machine, trace->records.fd);
	if (trace->code)
		cursor->checker = bts_checker_open(cpu->family, cpu->model, trace->code,
						   trace->machine.tasks.count);
	return cursor->checker ? 0 : dstrace_no_memory(error);
}

static int find_start(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	const struct dstrace_thread *thread = cursor->options.thread;
	uint64_t last = cursor->options.last;
	int err;

	if (last && !thread)
		return dstrace_fail(error, -EINVAL,
				    "the last branches are those of a thread: name one");
	if (thread && thread != dstrace_trace_thread(cursor->trace, thread->index))
		return dstrace_fail(error, -EINVAL, "the thread belongs to another trace");
	if (cursor->trace->info.kind == DSTRACE_TRACE_PT)
		return pt_cursor_open(cursor, error);
	err = thread ? cursor_rewind(cursor, last ? last : UINT64_MAX, error) : 0;
	return err < 0 ? err : 0;
}

int dstrace_cursor_open(struct dstrace_trace *trace, const struct dstrace_cursor_options *options,
			struct dstrace_cursor **result, struct dstrace_error *error)
{
	struct dstrace_cursor *cursor = calloc(1, sizeof(*cursor));
	int err;

	*result = NULL;
	if (!cursor)
		return dstrace_no_memory(error);
	cursor->trace = trace;
	cursor->place = trace->first_place;
	cursor->damage.size = sizeof(cursor->damage);
	err = dstrace_copy_struct(&cursor->options, sizeof(cursor->options), options, error);
	if (!err)
		err = find_start(cursor, error) ?: open_checker(cursor, error);
	if (err)
		dstrace_cursor_close(cursor);
	else
		*result = cursor;
	return err;
}

void dstrace_cursor_close(struct dstrace_cursor *cursor)
{
	if (!cursor)
		return;
	pt_cursor_close(cursor->pt);
	bts_checker_close(cursor->checker);
	free(cursor->samples);
	free(cursor->places.at);
	free(cursor);
}

int cursor_next_step(struct dstrace_cursor *cursor, struct step *step, struct dstrace_error *error)
{
	struct dstrace_trace *trace = cursor->trace;
	int found;

	if (cursor->options.thread && trace->shared_streams) {
		/* The steps of other threads have to be decoded too, up to the last of this one. */
		if (!cursor->places.count || cursor->place > cursor->places.at[0])
			return 0;
	} else if (cursor->options.thread) {
		if (!cursor->places.count)
			return cursor->damage.code ? dstrace_fail(error, cursor->damage.code, "%s",
								  cursor->damage.message)
						   : 0;
		cursor->place = cursor->places.at[--cursor->places.count];
	}
	do {
		found = trace->read_step(trace, &cursor->place, step, error);
	} while (found > 0 && !is_wanted(cursor, step));
	return found;
}

int cursor_begin_step(struct dstrace_cursor *cursor, const struct step *step,
		      struct dstrace_error *error)
{
	const struct machine *machine = &cursor->trace->machine;
	const struct recorded_task *task = machine_task_at(machine, step->position, step->tid);
	struct dstrace_item *item = &cursor->item;

	if (!task)
		return records_damaged(&cursor->trace->records, step->position, error);
	cursor->step = *step;
	cursor->step.data_offset += cursor->skip;
	cursor->step.data_size -= cursor->skip;
	cursor->skip = 0;
	*item = (struct dstrace_item){
		.size = sizeof(*item),
		.type = step->type,
		.cpu = step->cpu,
		.time = step->time,
		.thread = &task->thread,
		.thread_name = task_name_at(task, step->position),
	};
	switch (step->type) {
	case DSTRACE_ITEM_BRANCHES:
		item->branches = cursor->branches;
		item->space = machine_space_at(machine, step->position, step->pid);
		break;
	case DSTRACE_ITEM_GAP:
		item->loss = step->reason;
		item->lost = step->value;
		if (cursor->checker)
			bts_check_gap(cursor->checker, task->thread.index, item->loss);
		break;
	case DSTRACE_ITEM_SWITCH:
		item->sched = step->reason;
		item->wait_ns = step->value;
		break;
	case DSTRACE_ITEM_SAMPLES:
		item->space = machine_space_at(machine, step->position, step->pid);
		break;
	case DSTRACE_ITEM_PTWRITE:
		break;
	}
	return 0;
}

static int decode_batch(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct step *step = &cursor->step;
	uint64_t left = step->data_size / sizeof(struct bts_record);
	bool more = left > BATCH_RECORDS;
	size_t count = more ? BATCH_RECORDS : left;
	const struct bts_record *records;
	int err = view_records(cursor->trace, step->data_offset, count + more, &records, error);

	if (err)
		return err;
	cursor->decoded = bts_decode(records, count, more, cursor->trace->zero, cursor->branches);
	cursor->checked = 0;
	step->data_offset += count * sizeof(*records);
	step->data_size -= count * sizeof(*records);
	return 0;
}

/* Makes the item the decoded branches up to one with a wrong source, which may be none. */
static int take_branches(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct dstrace_item *item = &cursor->item;
	const struct code_view view = { item->space, cursor->step.pid, cursor->step.position };
	enum bts_verdict verdict = BTS_FITS;
	size_t first = cursor->checked;

	if (!cursor->checker)
		cursor->checked = cursor->decoded;
	while (cursor->checked < cursor->decoded && verdict == BTS_FITS)
		verdict = bts_check(cursor->checker, item->thread->index, &view,
				    &cursor->branches[cursor->checked++]);
	cursor->wrong_source = verdict == BTS_WRONG_SOURCE;
	item->type = DSTRACE_ITEM_BRANCHES;
	item->branches = cursor->branches + first;
	item->count = cursor->checked - first - cursor->wrong_source;
	item->loss = item->lost = 0;
	return verdict == BTS_NO_MEMORY ? dstrace_no_memory(error) : 0;
}

static void take_wrong_source(struct dstrace_cursor *cursor)
{
	cursor->wrong_source = false;
	cursor->item.type = DSTRACE_ITEM_GAP;
	cursor->item.count = 0;
	cursor->item.loss = DSTRACE_LOSS_WRONG_SOURCE;
	cursor->item.lost = 1;
}

int dstrace_cursor_next(struct dstrace_cursor *cursor, const struct dstrace_item **item,
			struct dstrace_error *error)
{
	*item = &cursor->item;
	if (cursor->pt)
		return pt_cursor_next(cursor, error);
	for (;;) {
		struct step step;
		int err;

		if (cursor->step.type == DSTRACE_ITEM_SAMPLES && cursor->step.data_size)
			return samples_next_batch(cursor, error) ?: 1;
		if (cursor->wrong_source) {
			take_wrong_source(cursor);
			return 1;
		}
		if (cursor->checked < cursor->decoded) {
			err = take_branches(cursor, error);
			if (err || cursor->item.count)
				return err ? err : 1;
			continue;
		}
		if (cursor->step.data_size >= sizeof(struct bts_record)) {
			err = decode_batch(cursor, error);
			if (err)
				return err;
			continue;
		}
		err = cursor_next_step(cursor, &step, error);
		if (err <= 0)
			return err;
		err = cursor_begin_step(cursor, &step, error);
		if (err ||
		    (step.type != DSTRACE_ITEM_BRANCHES && step.type != DSTRACE_ITEM_SAMPLES))
			return err ? err : 1;
	}
}

double dstrace_cursor_progress(const struct dstrace_cursor *cursor)
{
	const struct step *step = &cursor->step;
	uint64_t done = step->data_offset ? step->data_offset : step->position;
	uint64_t size = cursor->trace->records.file_size;

	return done < size ? (double)done / size : 1;
}
