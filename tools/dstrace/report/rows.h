/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses the last steps that fit in some lines. */
#ifndef ROWS_H
#define ROWS_H

#include "steps.h"

#define MOST_ROWS 40

/* A line of output: a step, or with @rounds the count of the loop that begins on the next. */
struct row {
	const struct step *step;
	bool in_loop;
	uint64_t rounds;
	bool or_more;
	bool is_recursion;
};

struct rows {
	struct row at[MOST_ROWS]; /* the newest first */
	size_t count;
	bool wants_more; /* earlier steps could add a row, or make a count exact */
};

/* At most @lines rows, which point into @steps. */
void rows_choose(struct rows *rows, struct show *show, const struct steps *steps, size_t lines);

#endif
