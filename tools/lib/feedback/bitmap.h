/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Hashing the branches of one loaded object into a fuzzer's counters. */
#ifndef DSTRACE_FEEDBACK_BITMAP_H
#define DSTRACE_FEEDBACK_BITMAP_H

#include <dstrace/feedback.h>
#include <dstrace/trace.h>

struct bitmap {
	uint8_t *counters;
	size_t size;
	uint64_t start; /* of the object */
	uint64_t length;
	uint64_t run; /* where the last branch led; 0 if that is outside, or unknown */
};

int bitmap_init(struct bitmap *bitmap, const struct dstrace_feedback_options *options,
		struct dstrace_error *error);

void bitmap_add(struct bitmap *bitmap, const struct dstrace_branch *branches, size_t count);

#endif
