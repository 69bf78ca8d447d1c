/* SPDX-License-Identifier: GPL-2.0 */
/* The result of comparing two recordings. */
#ifndef COMPARISON_H
#define COMPARISON_H

#include <dstrace/diff.h>

#include "print/output.h"

struct comparison {
	const char *names[2];
	struct dstrace_diff_run runs[2];
	struct dstrace_diff *diff;
	size_t pairs;	  /* of threads, one from each recording */
	size_t differing; /* how many pairs differ; these come first */
	uint64_t common;  /* branches, in all pairs */
	struct output out;
};

#endif
