// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * For all threads, a cursor reads the steps straight through. For one thread, it first follows the
 * links between that thread's steps backwards, as far as it has to.
 */
#include "cursor/cursor.h"
#include "base/error.h"
#include "model/kernel_code.h"
#include "perf_read/steps.h"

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
		err = cursor->options.last ? cursor->ops->count_back(cursor, &step, wanted, error)
					   : 0;
		if (err)
			return err;
	}
	return 0;
}

static void begin_moments(struct dstrace_cursor *cursor, uint64_t position)
{
	cursor->held.place = 0;
	if (cursor->options.moments)
		cursor->moments =
			moments_from(&cursor->trace->moments, cursor->options.thread, position);
}

int cursor_rewind(struct dstrace_cursor *cursor, uint64_t wanted, struct dstrace_error *error)
{
	struct dstrace_trace *trace = cursor->trace;
	const struct recorded_task *task = trace->machine.tasks.at[cursor->options.thread->index];
	int err = 0;

	cursor->places.count = 0;
	trace->records.skimming = !cursor->options.last;
	for (size_t i = task->tails.count; i-- && !err;)
		err = follow_chain(cursor, task->tails.at[i], &wanted, &cursor->damage);
	trace->records.skimming = false;
	if (err && err != -EBADMSG)
		return dstrace_fail(error, err, "%s", cursor->damage.message);
	cursor->place = wanted ? trace->first_place : cursor->places.at[cursor->places.count - 1];
	begin_moments(cursor, wanted ? 0 : cursor->place);
	return !wanted;
}

int cursor_find_start(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	int err = cursor->options.thread
			  ? cursor_rewind(cursor, cursor->options.last ?: UINT64_MAX, error)
			  : 0;

	return err < 0 ? err : 0;
}

static int check_options(const struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	const struct dstrace_thread *thread = cursor->options.thread;

	if (cursor->options.last && !thread)
		return dstrace_fail(error, -EINVAL,
				    "the last branches are those of a thread: name one");
	if (thread && thread != dstrace_trace_thread(cursor->trace, thread->index))
		return dstrace_fail(error, -EINVAL, "the thread belongs to another trace");
	return 0;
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
	cursor->ops = trace->backend->cursor;
	cursor->place = trace->first_place;
	cursor->damage.size = sizeof(cursor->damage);
	err = dstrace_copy_struct(&cursor->options, sizeof(cursor->options), options, error);
	err = err ?: check_options(cursor, error);
	if (!err) {
		begin_moments(cursor, 0);
		err = cursor->ops->open(cursor, error);
	}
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
	cursor->ops->close(cursor->state);
	free(cursor->places.at);
	free(cursor->branch_stack);
	free(cursor);
}

static int read_step(struct dstrace_cursor *cursor, struct step *step, struct dstrace_error *error)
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

int cursor_next_step(struct dstrace_cursor *cursor, struct step *step, struct dstrace_error *error)
{
	const struct recorded_moment *moment;
	int found = 1;

	if (cursor->held.place)
		*step = cursor->held;
	else
		found = read_step(cursor, step, error);
	cursor->held.place = 0;
	if (found < 0 || cursor->moments.next == cursor->moments.end)
		return found;
	moment = *cursor->moments.next;
	if (found && step->position <= moment->position)
		return found;
	if (found)
		cursor->held = *step;
	cursor->moments.next++;
	*step = (struct step){
		.type = DSTRACE_ITEM_MOMENT,
		.pid = moment->pid,
		.tid = moment->tid,
		.cpu = moment->cpu,
		.time = moment->moment.time,
		.position = moment->position,
		.place = moment->position,
		.stream = stream_key(moment->tid, moment->cpu),
	};
	return 1;
}

int cursor_begin_step(struct dstrace_cursor *cursor, const struct step *step,
		      struct dstrace_error *error)
{
	struct dstrace_trace *trace = cursor->trace;
	const struct machine *machine = &trace->machine;
	const struct recorded_task *task = machine_task_at(machine, step->position, step->tid);
	struct dstrace_item *item = &cursor->item;

	if (!task)
		return records_damaged(&cursor->trace->records, step->position, error);
	/* A recording of dstrace 0.1 does not have this gap in its index. */
	if (step->type == DSTRACE_ITEM_GAP && step->reason == DSTRACE_LOSS_LOG_FULL)
		trace_lose_mappings(trace, step->position);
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
		.mappings_lost = trace->mappings_lost && step->position >= trace->mappings_lost,
	};
	switch (step->type) {
	case DSTRACE_ITEM_BRANCHES:
	case DSTRACE_ITEM_SAMPLES:
		item->space = machine_space_at(machine, step->position, step->pid);
		if (!kernel_code_date(&trace->machine, step->position, &item->space))
			return dstrace_no_memory(error);
		break;
	case DSTRACE_ITEM_GAP:
		item->loss = step->reason;
		item->lost = step->value;
		break;
	case DSTRACE_ITEM_SWITCH:
		item->sched = step->reason;
		item->wait_ns = step->value;
		break;
	case DSTRACE_ITEM_MOMENT:
		item->moment = &cursor->moments.next[-1]->moment;
		item->space = item->moment->space;
		break;
	case DSTRACE_ITEM_PTWRITE:
		break;
	}
	return 0;
}

bool cursor_take_branch_stack(struct dstrace_cursor *cursor, const struct full_sample *full)
{
	struct dstrace_item *item = &cursor->item;

	item->branch_stack_kind = sample_stack_kind(full->event);
	item->branch_stack_count = 0;
	if (!item->branch_stack_kind)
		return true;
	/* No record is longer, and a branch is as large as its entry there. */
	cursor->branch_stack = cursor->branch_stack ?: malloc(UINT16_MAX);
	if (!cursor->branch_stack)
		return false;
	sample_read_stack(full, cursor->branch_stack);
	item->branch_stack = cursor->branch_stack;
	item->branch_stack_count = full->stack_count;
	return true;
}

int dstrace_cursor_next(struct dstrace_cursor *cursor, const struct dstrace_item **item,
			struct dstrace_error *error)
{
	*item = &cursor->item;
	return cursor->ops->next(cursor, error);
}

static bool count_item(struct tally *tally, const struct dstrace_item *item,
		       const struct dstrace_edges_options *options)
{
	if (item->type == DSTRACE_ITEM_SAMPLES &&
	    (item->branch_stack_kind & options->branch_stacks) &&
	    (!options->event || options->event == item->event))
		return tally_add(tally, item->space, item->branch_stack, item->branch_stack_count,
				 1);
	return item->type != DSTRACE_ITEM_BRANCHES || options->branch_stacks ||
	       tally_add(tally, item->space, item->branches, item->count, 1);
}

int cursor_count_edges(struct dstrace_cursor *cursor, const struct dstrace_edges_options *options,
		       struct tally *tally, struct dstrace_error *error)
{
	const struct dstrace_item *item;
	int found;

	while ((found = dstrace_cursor_next(cursor, &item, error)) > 0) {
		if (options->progress)
			options->progress(options->context, cursor);
		if (item->type == DSTRACE_ITEM_GAP && options->gap)
			options->gap(options->context, item);
		if (!count_item(tally, item, options))
			return dstrace_no_memory(error);
	}
	return found;
}

double dstrace_cursor_progress(const struct dstrace_cursor *cursor)
{
	const struct step *step = &cursor->step;
	uint64_t done = step->data_offset ? step->data_offset : step->position;
	uint64_t size = cursor->trace->records.file_size;

	return done < size ? (double)done / size : 1;
}
