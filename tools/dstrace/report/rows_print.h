/* SPDX-License-Identifier: GPL-2.0 */
/* Prints steps in columns: the function, the line, its text, and what happened there. */
#ifndef ROWS_PRINT_H
#define ROWS_PRINT_H

#include "rows.h"

/* Oldest first, a line for each. */
void rows_print(const struct rows *rows, struct show *show);

#endif
