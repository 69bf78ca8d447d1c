/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the code that tasks have rewritten, before the trace that may have run it is sent. */
#ifndef DSTRACE_FOLLOWER_REWRITES_H
#define DSTRACE_FOLLOWER_REWRITES_H

#include "follower/task.h"

/* Before any trace is sent: reports as in doubt each page that has changed since the last look. */
void rewrites_look(void);

/* For a mapping of any kind, before the trace that follows it is sent. */
void rewrites_map(struct task *task, const struct dstrace_writer_mapping *mapping);

/* Once the trace up to @time has been sent: reports the pages that are known again. */
void rewrites_settle(uint64_t time);

#endif
