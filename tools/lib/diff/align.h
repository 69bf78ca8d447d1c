/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Compares the steps of two threads that ran different builds. */
#ifndef DSTRACE_DIFF_ALIGN_H
#define DSTRACE_DIFF_ALIGN_H

#include "diff/path.h"

/* Fills in @pair, whose threads are set, from @arena. Sets @time to that of the parting in B. */
int align_threads(struct diff_scope scopes[2], struct arena *arena, struct dstrace_diff_pair *pair,
		  uint64_t *time, struct dstrace_error *error);

#endif
