/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that make and end tasks. */
#ifndef DSTRACE_EMU_CALLS_CLONE_H
#define DSTRACE_EMU_CALLS_CLONE_H

#include "calls/call.h"

call_handler call_fork, call_vfork, call_clone, call_clone3;
call_handler call_exit, call_exit_group;
call_handler call_rseq;

/* What a new task runs, with all set up. It is set once, to keep these files below the main loop.
 */
extern void (*task_main)(struct thread *thread) __attribute__((visibility("hidden")));

#endif
