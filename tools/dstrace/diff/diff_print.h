/* SPDX-License-Identifier: GPL-2.0 */
/* The result of comparing two recordings, and printing it. */
#ifndef DIFF_PRINT_H
#define DIFF_PRINT_H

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

void diff_print_text(struct comparison *comparison);
void diff_print_json(struct comparison *comparison);

#endif
