/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Handling a task's ptrace stops: its creation, execs, signals and exit. */
#ifndef DSTRACE_FOLLOWER_STOPS_H
#define DSTRACE_FOLLOWER_STOPS_H

#include "follower/task.h"

/* Traces follower.request.tid, from now or from its exec. */
int stops_seize(char why[DSTRACE_TEXT_SIZE]);

/* Notes which tasks wait for us. False if there is no news. */
bool stops_collect(void);

/* Resumes the tasks that wait. All that they have recorded must have been sent. */
void stops_answer(void);

/* Ends the trace of every task, and absorbs any SIGSTOP that a pacer has already sent. */
void stops_let_go(void);

#endif
