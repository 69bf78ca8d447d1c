/* SPDX-License-Identifier: GPL-2.0 */
/* dstrace diff: where two runs part. */
#ifndef DIFF_H
#define DIFF_H

#include <dstrace/diff.h>

#include "common/cli.h"
#include "print/output.h"

struct comparison {
	const char *names[2];
	struct dstrace_diff_run runs[2];
	struct dstrace_diff *diff;
	size_t pairs;
	size_t differing; /* the first so many pairs */
	uint64_t common;
	struct output out;
};

void diff_print_text(struct comparison *comparison);
void diff_print_json(struct comparison *comparison);

extern const struct command diff_command;

#endif
