/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Hashing the branches of one loaded object into a fuzzer's counters. */
#ifndef DSTRACE_FEEDBACK_BITMAP_H
#define DSTRACE_FEEDBACK_BITMAP_H

#include <dstrace/feedback.h>
#include <dstrace/trace.h>

#include "base/array.h"
#include "live/self_decoder.h"

/* What a decoder's run adds. Only the counter of its first branch depends on what came before. */
struct imprint {
	uint64_t entry; /* the hash of that branch */
	uint64_t last;	/* that of where its last branch leads */
	uint32_t first; /* of its other counters, in the bitmap's indexes */
	uint16_t times; /* that those are yet to be counted */
	uint8_t count;
	bool known;
	bool branches;
	bool entry_counts; /* it comes from within the object */
};

struct bitmap {
	uint8_t *counters;
	size_t size;
	uint64_t start; /* of the object */
	uint64_t length;
	uint64_t run; /* the hash of where the last branch led; 0 if that is outside, or unknown */

	uint64_t era;
	ARRAY(struct imprint) imprints; /* by the number of the run */
	ARRAY(size_t) indexes;
};

int bitmap_init(struct bitmap *bitmap, const struct dstrace_feedback_options *options,
		struct dstrace_error *error);

void bitmap_add(struct bitmap *bitmap, const struct dstrace_branch *branches, size_t count);

/* The same for their branches. False if there is no memory. */
bool bitmap_add_runs(struct bitmap *bitmap, const struct self_runs *runs);

void bitmap_release(struct bitmap *bitmap);

#endif
