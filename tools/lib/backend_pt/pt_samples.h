/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * With perf record --aux-sample, each sample holds the last few KiB of its stream of PT. Samples
 * that are close overlap, and make one stretch. What lies between two stretches was not kept.
 */
#ifndef DSTRACE_BACKEND_PT_PT_SAMPLES_H
#define DSTRACE_BACKEND_PT_PT_SAMPLES_H

#include "perf_aux/aux_records.h"

/* The stream of a gap that ends none. */
#define NO_STREAM UINT64_MAX

typedef ARRAY(struct step) steps_t;

/* The time in which all that ran on a CPU was kept. */
struct stretch {
	int cpu;
	uint64_t start;
	uint64_t end;
};

typedef ARRAY(struct stretch) stretches_t;

/* How many bytes at the start of @next come before the end of @last; 0 if that is not known. */
uint64_t pt_samples_overlap(struct records *records, struct file_section last,
			    struct file_section next);

/* Whether @first has the start of its stream. */
bool pt_samples_begin_stream(struct records *records, struct file_section first);

/*
 * Adds a gap wherever a thread that has @steps came to a CPU outside the @stretches. False if
 * there is no memory.
 */
bool pt_samples_add_gaps(steps_t *steps, stretches_t *stretches, const struct timeline *timeline);

/* @steps are in order. Leaves one of each thread's gaps in a row. False if there is no memory. */
bool pt_samples_merge_gaps(steps_t *steps);

#endif
