/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The follower is a process that traces tasks with the kernel's own perf events. It ptraces them
 * too, for two reasons. An event with an AUX buffer is not inherited, so a new task must wait until
 * it has its own. And a task must wait while its buffer is emptied. docs/perf-event.md has more.
 *
 * It is a process, not a thread, because its waitpid() would take the children of the library's
 * caller, and so that it can detach from its tasks if that caller is killed.
 */
#ifndef DSTRACE_FOLLOWER_FOLLOWER_H
#define DSTRACE_FOLLOWER_FOLLOWER_H

#include <linux/dstrace.h>

#include "base/backend.h"

/* It comes over a socket. When that is shut down, the trace ends. */
struct follower_command {
	struct dstrace_ioc_attach request;
	pid_t sender;  /* whose descriptors the ranges have */
	uint32_t look; /* if set, only this: the tracer whose task is to log a look */
};

struct follower_reply {
	int result; /* -ECHILD if ptrace is refused; -EAGAIN to ask again */
	char why[DSTRACE_TEXT_SIZE];
};

enum message_kind {
	MESSAGE_NEXT, /* struct dstrace_ioc_next */
	MESSAGE_DATA,
	MESSAGE_LOG, /* a record, less its position */
};

/* These go down a pipe in order of time, each before its body. */
struct message {
	uint32_t kind;
	uint32_t id; /* of the tracer */
	uint32_t size;
};

/* In a process of its own. @aux_size is that of each task's buffer, or 0 to choose. */
__attribute__((noreturn)) void follower_run(const struct backend *backend, int socket, int pipe,
					    uint64_t aux_size);

#endif
