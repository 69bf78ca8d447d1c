/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BASE_TASK_WORK_H
#define DSTRACE_BASE_TASK_WORK_H

#include <linux/sched.h>

/* How to wait in a hold: a handled signal must not let the task run. */
#define DSTRACE_HOLD_STATE	(TASK_KILLABLE | TASK_FREEZABLE)

/**
 * struct dstrace_hold - keeps a task from user mode while a function runs
 * @run: runs in that task, even if it exits instead; it may sleep, and free the hold
 * @work: the entry in the task's list
 */
struct dstrace_hold {
	void (*run)(struct dstrace_hold *hold);
	struct callback_head work;
};

bool dstrace_hold(struct task_struct *task, struct dstrace_hold *hold);
void dstrace_holds_exit(void);

#endif /* DSTRACE_BASE_TASK_WORK_H */
