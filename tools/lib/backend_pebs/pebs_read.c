// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "backend_pebs/pebs_read.h"
#include "backend_pebs/pebs_foreign.h"
#include "base/error.h"
#include "decode/pebs.h"
#include "perf_read/native.h"
#include "perf_read/samples.h"

static void take_event(struct dstrace_trace *trace UNUSED,
		       const struct perf_event_attr *attr UNUSED)
{
}

static int load_setup(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct dstrace_pebs_setup setup;
	int err = native_read_setup(trace, NOTE_PEBS_SETUP, &setup, sizeof(setup), error);
	const char *name =
		err ? NULL : arena_string(&trace->events, setup.name, sizeof(setup.name));

	if (!name)
		return err ?: dstrace_no_memory(error);
	trace->info.timed = pebs_has_time(&setup);
	trace->sampled_events.at[0]->name = name;
	return 0;
}

/* The samples follow the note. */
static int find_data(struct dstrace_trace *trace, struct record *record, struct step *step,
		     uint32_t preamble UNUSED, struct dstrace_error *error)
{
	step->type = DSTRACE_ITEM_SAMPLES;
	return native_find_samples(trace, record, step, 0, SAMPLE_RECORD_SIZE, error);
}

const struct read_ops pebs_read_ops = {
	0, take_event, load_setup, find_data, pebs_load_foreign,
};
