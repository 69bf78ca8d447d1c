// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The data of a step of samples is a run of records, and its reason is the size of each. */
#include <sys/param.h>

#include "base/error.h"
#include "cursor/cursor.h"
#include "perf_read/samples.h"

#define BATCH_SAMPLES 128

void samples_count_back(struct dstrace_cursor *cursor, const struct step *step, uint64_t *wanted)
{
	uint64_t count = step->data_size / step->reason, taken = MIN(count, *wanted);

	cursor->skip = (count - taken) * step->reason;
	*wanted -= taken;
}

int samples_next_batch(struct dstrace_cursor *cursor, struct dstrace_error *error)
{
	struct records *records = &cursor->trace->records;
	struct dstrace_item *item = &cursor->item;
	struct step *step = &cursor->step;

	if (!cursor->samples)
		cursor->samples = calloc(BATCH_SAMPLES, sizeof(*cursor->samples));
	if (!cursor->samples)
		return dstrace_no_memory(error);
	item->samples = cursor->samples;
	for (item->count = 0; item->count < BATCH_SAMPLES && step->data_size; item->count++) {
		struct full_sample full;
		struct record record;
		int err = records_read(records, step->data_offset, &record, error);

		/* What came before the damage is told first. */
		if (err || record.type != PERF_RECORD_SAMPLE ||
		    record.next - record.offset != step->reason ||
		    !sample_take(cursor->trace, &record, &full))
			return item->count ? 0 : err ?: records_damaged(records, step->data_offset, error);
		cursor->samples[item->count] = full.sample;
		item->event = full.event->name;
		step->data_offset += step->reason;
		step->data_size -= step->reason;
	}
	return 0;
}
