/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Logging a task's new mappings, with copies of the code in those that have no file. */
#ifndef DSTRACE_FOLLOWER_MAPPINGS_H
#define DSTRACE_FOLLOWER_MAPPINGS_H

#include "follower/queue.h"

/* Takes a PERF_RECORD_MMAP2 at the front of the queue. False if it must wait for other records. */
bool mappings_take(const struct queued *record);

/* Learns the mappings of the task's process from /proc, and may log them too. */
void mappings_read(struct task *task, bool log);

#endif
