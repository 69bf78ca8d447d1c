/* SPDX-License-Identifier: GPL-2.0 */
/* Printing a histogram. */
#ifndef HIST_PRINT_H
#define HIST_PRINT_H

#include "hist_table.h"
#include "print/output.h"

/* Each prints up to @top rows. */
void hist_print_text(const struct hist_table *table, size_t top, bool complete, struct output *out);
void hist_print_json(const struct hist_table *table, size_t top, bool complete, struct output *out);

#endif
