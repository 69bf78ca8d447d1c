/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BASE_TASK_WORK_H
#define DSTRACE_BASE_TASK_WORK_H

#include <linux/sched.h>

/* How to wait in a hold: a handled signal must not let the task run. */
#define DSTRACE_TASK_WORK_STATE	(TASK_KILLABLE | TASK_FREEZABLE)

/**
 * struct dstrace_task_work - keeps a task from user mode while a function runs
 * @run: runs in that task, even if it exits instead; it may sleep, and free the hold
 * @head: the entry in the task's list
 */
struct dstrace_task_work {
	void (*run)(struct dstrace_task_work *work);
	struct callback_head head;
};

bool dstrace_task_work_add(struct task_struct *task, struct dstrace_task_work *work);
void dstrace_task_work_exit(void);

#endif /* DSTRACE_BASE_TASK_WORK_H */
