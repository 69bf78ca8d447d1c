/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What one thread did, in terms that mean the same in two builds. */
#ifndef DSTRACE_DIFF_STEPS_H
#define DSTRACE_DIFF_STEPS_H

#include "diff/path.h"
#include "diff/rebuild.h"

enum step_kind {
	STEP_LINE,     /* one that both sources have; or, without lines, the entry to a function */
	STEP_EDIT,     /* a line that only this source has */
	STEP_DECISION, /* a conditional or indirect branch, in code that both builds have */
};

struct diff_step {
	enum step_kind kind;
	uint64_t id;
	uint64_t outcome; /* of a decision, as is the next */
	uint64_t target;
	bool exact;   /* no optimiser can have moved or dropped it in either build */
	bool in_both; /* the other build has code for it */
	bool phantom; /* its line may not have begun here */

	uint64_t address;
	const struct dstrace_space *space;
	const struct diff_file *file;
	const struct statement *statement; /* or NULL */
	struct past past;
};

/* It starts as all zeros, then path_open() is called for @path. */
struct steps {
	struct path path;
	struct hop last; /* its file is NULL before the first */
	bool ended;
	uint64_t line; /* tells the line that is running from others */
	ARRAY(struct diff_step) queue;
	size_t head;
	int err; /* the first */
	struct dstrace_error *error;
};

/* The step @index places ahead, which lasts until the next call. NULL past the end or on failure.
 */
const struct diff_step *steps_peek(struct steps *steps, size_t index);

void steps_close(struct steps *steps);

#endif
