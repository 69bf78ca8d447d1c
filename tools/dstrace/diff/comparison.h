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
	bool builds;	  /* a file was rebuilt, so lines were compared in place of branches */
	void *sources;	  /* of source_files_line() */
	struct output out;
};

/* Compares the recordings of @comparison->names. @sysroot may be NULL. The close must follow. */
int comparison_open(struct comparison *comparison, const struct dstrace_diff_options *options,
		    const char *sysroot, struct dstrace_error *error);
void comparison_close(struct comparison *comparison);

#endif
