/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The branches of recent runs, written out, so that a run becomes branches with one copy. */
#ifndef DSTRACE_PT_PT_UNROLLED_H
#define DSTRACE_PT_PT_UNROLLED_H

#include "pt/pt_path.h"
#include "pt/pt_runs.h"

#define UNROLLED_BRANCHES (1 << 17)

/* It starts as all zeros. */
struct unrolled {
	uint32_t used;	  /* branches */
	uint32_t numbers; /* no run from this on has a place */
	struct {
		uint32_t known : 1, count : 7, first : 24;
	} places[MAX_RUNS];
	struct dstrace_branch branches[UNROLLED_BRANCHES];
};

/* Adds the branches of as many of @numbers to @batch as fit, and returns how many runs those are.
 */
size_t unroll(struct unrolled *unrolled, const struct runs *runs, const uint32_t *numbers,
	      size_t count, struct pt_batch *batch);

/* For when the numbers come to mean other runs. */
void unrolled_forget(struct unrolled *unrolled);

#endif
