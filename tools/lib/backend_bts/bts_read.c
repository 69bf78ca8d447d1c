// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "backend_bts/bts_read.h"
#include "backend_bts/bts_foreign.h"
#include "decode/bts.h"
#include "perf_read/native.h"

static void take_event(struct dstrace_trace *trace UNUSED,
		       const struct perf_event_attr *attr UNUSED)
{
}

static int load_setup(struct dstrace_trace *trace UNUSED, struct dstrace_error *error UNUSED)
{
	return 0;
}

/* The chunk ends with the empty record that the writer adds for perf. */
static int find_chunk(struct dstrace_trace *trace, struct record *record, struct step *step,
		      uint32_t preamble, struct dstrace_error *error)
{
	int err = native_find_chunk(trace, record, step, preamble,
				    step->value + sizeof(struct bts_record), error);

	if (!err && (preamble || step->value % sizeof(struct bts_record)))
		return records_damaged(&trace->records, step->place, error);
	return err;
}

static int find_data(struct dstrace_trace *trace, struct record *record, struct step *step,
		     uint32_t preamble, struct dstrace_error *error)
{
	if (!bts_is_in_samples(trace))
		return find_chunk(trace, record, step, preamble, error);
	step->type = DSTRACE_ITEM_BRANCHES;
	return native_find_samples(trace, record, step, preamble, sizeof(struct branch_sample),
				   error);
}

const struct read_ops bts_read_ops = {
	AUXTRACE_BTS, take_event, load_setup, find_data, bts_load_foreign,
};
