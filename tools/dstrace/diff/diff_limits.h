/* SPDX-License-Identifier: GPL-2.0 */
/* How far a comparison's verdict goes: what was compared, what was left out, and what is in doubt.
 */
#ifndef DIFF_LIMITS_H
#define DIFF_LIMITS_H

#include "comparison.h"
#include "print/json.h"

size_t diff_count_files(const struct comparison *comparison, enum dstrace_diff_treatment treatment);
bool diff_is_certain(const struct comparison *comparison);

void diff_print_limits(struct comparison *comparison);

/* The members "compared" and "left_out". */
void diff_write_files(struct json *json, const struct comparison *comparison);

#endif
