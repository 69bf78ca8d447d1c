// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The place of a step is its number in the list, from 1. */
#include "perf_read/listed.h"
#include "perf_read/steps.h"

static int read_step(struct dstrace_trace *trace, uint64_t *place, struct step *step,
		     struct dstrace_error *error __attribute__((unused)))
{
	if (*place > trace->listed_steps.count)
		return 0;
	*step = trace->listed_steps.at[(*place)++ - 1];
	return 1;
}

void listed_begin(struct dstrace_trace *trace)
{
	trace->read_step = read_step;
	trace->first_place = 1;
}

bool listed_add_step(struct dstrace_trace *trace, struct step step)
{
	struct recorded_task *task = machine_task_at(&trace->machine, step.position, step.tid);

	if (!task) {
		task = machine_task(&trace->machine, -1, step.tid);
		if (!task)
			return false;
		/* It ran before its fork was logged. */
		if (step.position < task->born)
			step.position = task->born;
	}
	if (step.type == DSTRACE_ITEM_GAP && step.reason == DSTRACE_LOSS_LOG_FULL)
		trace_lose_mappings(trace, step.position);
	step.pid = task->thread.pid;
	if (step.type == DSTRACE_ITEM_BRANCHES && step.reason == STEP_HAS_NO_MAPPINGS)
		step.pid = -1;
	step.place = trace->listed_steps.count + 1;
	if (task->tails.count)
		step.previous = task->tails.at[--task->tails.count];
	return array_add(&trace->listed_steps, step) && array_add(&task->tails, step.place);
}
