/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The names, mappings and code of tasks that run before the trace begins. */
#ifndef DSTRACE_LIVE_RUNNING_H
#define DSTRACE_LIVE_RUNNING_H

#include "live/merge.h"

#define EVERY_PROCESS (-1)

/* Writes what /proc says of @pid, or of EVERY_PROCESS, dated from @time on. */
int write_running_tasks(struct merge *merge, pid_t pid, uint64_t time);

#endif
