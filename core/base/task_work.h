/* SPDX-License-Identifier: GPL-2.0 */
/* Task work: a function that a task runs before its next user instruction. */
#ifndef DSTRACE_BASE_TASK_WORK_H
#define DSTRACE_BASE_TASK_WORK_H

#include <linux/sched.h>

/* The state to wait in, in task work: a signal that has a handler must not end the wait. */
#define DSTRACE_TASK_WORK_STATE	(TASK_KILLABLE | TASK_FREEZABLE)

/**
 * struct dstrace_task_work - keeps a task from user mode while a function runs
 * @run: runs in that task, even if it exits instead; it may sleep, and free this
 * @head: the entry in the task's list
 */
struct dstrace_task_work {
	void (*run)(struct dstrace_task_work *work);
	struct callback_head head;
};

bool dstrace_task_work_add(struct task_struct *task, struct dstrace_task_work *work);
void dstrace_task_work_exit(void);

#endif /* DSTRACE_BASE_TASK_WORK_H */
