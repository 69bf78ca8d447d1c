/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Hiding the side effects of ptrace from a task. Each of these needs it stopped. */
#ifndef DSTRACE_FOLLOWER_TRACEE_H
#define DSTRACE_FOLLOWER_TRACEE_H

#include <dstrace/base.h>

uint64_t tracee_ip(pid_t tid);

bool tracee_ignores(pid_t tid, int signal);
bool tracee_dumps_core(pid_t tid, int signal);

/* A tracee is woken even by a signal that it ignores. This takes back the EINTR, if any. */
bool tracee_restart_call(pid_t tid);

/* At an exec: whether ptrace has kept the privileges of its program from it. */
bool tracee_lacks_privilege(pid_t tid);

/* Then this makes it run the program afresh, once it is detached. */
void tracee_repeat_exec(pid_t tid);

#endif
