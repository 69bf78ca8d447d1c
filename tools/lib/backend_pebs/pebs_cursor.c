// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The data of a step is a run of PERF_RECORD_SAMPLEs, and its @reason is the size of each. */
#include <sys/param.h>

#include "backend_pebs/pebs_cursor.h"
#include "base/error.h"
#include "perf_read/samples.h"

#define BATCH_SAMPLES 128

static int count_back(struct dstrace_cursor *cursor, const struct step *step, uint64_t *wanted,
		      struct dstrace_error *error UNUSED)
{
	uint64_t count = step->data_size ? step->data_size / step->reason : 0,
		 taken = MIN(count, *wanted);

	cursor->skip = (count - taken) * step->reason;
	*wanted -= taken;
	return 0;
}

static int take_batch(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct records *records = &cursor->trace->records;
	struct dstrace_item *item = &cursor->item;
	struct step *step = &cursor->step;
	struct dstrace_sample *samples = cursor->state;
	size_t most = cursor->trace->info.branch_stacks ? 1 : BATCH_SAMPLES;

	item->samples = samples;
	for (item->count = 0; item->count < most && step->data_size; item->count++) {
		struct full_sample full;
		struct record record;
		int err = records_read(records, step->data_offset, &record, error);

		/* What came before the damage is told first. */
		if (err || record.type != PERF_RECORD_SAMPLE ||
		    record.next - record.offset != step->reason ||
		    !sample_take(cursor->trace, &record, &full))
			return item->count ? 0 : err ?: records_damaged(records, step->data_offset, error);
		samples[item->count] = full.sample;
		item->event = full.event->name;
		step->data_offset += step->reason;
		step->data_size -= step->reason;
		if (!cursor_take_branch_stack(cursor, &full))
			return dstrace_no_memory(error);
	}
	return 0;
}

static int next_item(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	while (!cursor->step.data_size) {
		struct step step;
		int err = cursor_next_step(cursor, &step, error);

		if (err <= 0)
			return err;
		err = cursor_begin_step(cursor, &step, error);
		if (err || step.type != DSTRACE_ITEM_SAMPLES)
			return err ?: 1;
	}
	return take_batch(cursor, error) ?: 1;
}

static int open_cursor(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	cursor->state = calloc(BATCH_SAMPLES, sizeof(struct dstrace_sample));
	return cursor->state ? cursor_find_start(cursor, error) : dstrace_no_memory(error);
}

const struct cursor_ops pebs_cursor_ops = {
	open_cursor, next_item, count_back, cursor_count_edges, free,
};
