/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Tells what an optimiser has done to the order of lines from a change of course. */
#ifndef DSTRACE_DIFF_REORDER_H
#define DSTRACE_DIFF_REORDER_H

#include "diff/steps.h"

/* A line may have moved by so many, and so many must agree afterwards. */
#define NEARBY 3

/* What two threads have last agreed on. */
struct agreement {
	uint64_t ids[NEARBY];  /* the newest first */
	uint64_t addresses[2]; /* of the newest */
};

/*
 * The next lines of @steps differ. If they soon agree again, and neither has run anything that the
 * other has not, this passes over the difference and returns true.
 */
bool pass_reordering(struct steps steps[2], const struct agreement *before);

#endif
