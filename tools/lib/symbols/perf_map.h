/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The functions that a JIT compiler lists as lines of "START SIZE NAME". */
#ifndef DSTRACE_SYMBOLS_PERF_MAP_H
#define DSTRACE_SYMBOLS_PERF_MAP_H

#include "symbols/functions.h"

/* Sorts too. @path is for messages. Errors are warnings, and leave what was read. */
int functions_add_perf_map(struct functions *functions, const char *text, size_t size,
			   const char *path, struct dstrace_error *error);

#endif
