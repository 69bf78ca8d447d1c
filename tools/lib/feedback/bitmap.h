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
	uint32_t entry; /* the hash of that branch */
	uint32_t last;	/* that of where its last branch leads */
	uint32_t times; /* that its other counters are yet to be counted */
	uint32_t first; /* of those, in the bitmap's indexes */
	uint8_t count;
	int8_t keeps;	   /* -1 if it has no branch, or else 0 */
	bool entry_counts; /* it comes from within the object */
};

/* Its hashes are below its size. */
struct bitmap {
	uint8_t *counters;
	size_t size;
	uint64_t start; /* of the object */
	uint64_t length;
	uint32_t run; /* the hash of where the last branch led; 0 if that is outside, or unknown */

	uint64_t era;
	ARRAY(struct imprint) imprints; /* by the number of the run */
	ARRAY(uint32_t) indexes;
	ARRAY(uint32_t) met; /* has room for all runs, and lists those with times */
	size_t met_count;
};

int bitmap_init(struct bitmap *bitmap, const struct dstrace_feedback_options *options,
		struct dstrace_error *error);

void bitmap_add(struct bitmap *bitmap, const struct dstrace_branch *branches, size_t count);

/* The same for their branches, but some wait for bitmap_settle(). False if there is no memory. */
bool bitmap_add_runs(struct bitmap *bitmap, const struct self_runs *runs);

void bitmap_settle(struct bitmap *bitmap);

void bitmap_release(struct bitmap *bitmap);

#endif
