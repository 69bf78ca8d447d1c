/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Logging the state of a task; see <dstrace/moments.h>. But for the first, these need it stopped.
 */
#ifndef DSTRACE_FOLLOWER_MOMENTS_H
#define DSTRACE_FOLLOWER_MOMENTS_H

#include "follower/task.h"

/* Stops the task of tracer @id for moments_answer_look(). 0 or a negative errno. */
int moments_ask_look(uint32_t id);
void moments_answer_look(struct task *task);

/* Before the signal is delivered. Most have no moment. */
void moments_signal(struct task *task, int signal, bool is_fatal);

/* At the end of any task. */
void moments_exit(struct task *task);

#endif
