/* SPDX-License-Identifier: GPL-2.0 */
/* The text that only a comparison of two builds has. */
#ifndef DIFF_BUILDS_H
#define DIFF_BUILDS_H

#include "comparison.h"

/* A place in one run, with the text of its line and no newline. */
void diff_print_line(struct comparison *comparison, int side,
		     const struct dstrace_location *location);

/* The lines that led to the fork, and the fork. */
void diff_print_lines(struct comparison *comparison, const struct dstrace_diff_pair *pair);

/* For runs that are equal: the last edited lines that ran. */
void diff_print_edits(struct comparison *comparison);

void diff_print_rebuilt(struct comparison *comparison);
void diff_print_passed_over(struct comparison *comparison);

#endif
