/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Capturing a moment of a thread of another process, which is not running. */
#ifndef DSTRACE_CAPTURE_REMOTE_H
#define DSTRACE_CAPTURE_REMOTE_H

#include "capture/capture.h"

/* As capture_moment(). It logs nothing if the memory may not be read. */
void capture_remote(pid_t tid, struct dstrace_log_moment *moment,
		    void (*log)(void *context, struct dstrace_log_header *record), void *context);

/* Where the stack of the process's first thread begins, or 0. */
uint64_t remote_stack_top(pid_t tid);

/* Fills in the call, SP and IP from /proc, unless the thread runs or that may not be read. */
void remote_blocked_call(pid_t tid, struct dstrace_log_moment *moment);

/* The letter that ps shows, or 0. */
char remote_state(pid_t tid);

/* The id that the thread has in its own PID namespace, or 0 if that is ours. */
pid_t remote_inner_id(pid_t tid);

#endif
