/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The functions that a JIT compiler lists in /tmp/perf-PID.map, as lines of "START SIZE NAME". */
#ifndef DSTRACE_SYMBOLS_PERF_MAP_H
#define DSTRACE_SYMBOLS_PERF_MAP_H

#include "symbols/functions.h"

/* Sorts too. A missing file is no error. Other errors are warnings, and leave what was read. */
int functions_add_perf_map(struct functions *functions, pid_t pid, struct dstrace_error *error);

#endif
