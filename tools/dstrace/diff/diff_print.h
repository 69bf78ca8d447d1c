/* SPDX-License-Identifier: GPL-2.0 */
/* Printing where two runs part. */
#ifndef DIFF_PRINT_H
#define DIFF_PRINT_H

#include "comparison.h"

void diff_print_pair(struct comparison *comparison, const struct dstrace_diff_pair *pair);
void diff_print_text(struct comparison *comparison);
void diff_print_json(struct comparison *comparison);

#endif
