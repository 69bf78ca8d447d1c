/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_HOLD_H
#define DSTRACE_HOLD_H

#include <linux/sched.h>
#include <linux/workqueue.h>

/* How to wait in a hold: a handled signal must not let the task run. */
#define DSTRACE_HOLD_STATE	(TASK_KILLABLE | TASK_FREEZABLE)

/**
 * struct dstrace_hold - keeps a task from user mode while a function runs
 * @task: the task, of which the caller has a reference until @done
 * @run: may sleep; it runs in @task or in a worker, so it cannot use current
 * @done: called after @run; it may free the hold
 * @task_work: for hold_work.c
 * @work: for hold_signal.c
 * @node: for hold_signal.c
 */
struct dstrace_hold {
	struct task_struct *task;
	void (*run)(struct dstrace_hold *hold);
	void (*done)(struct dstrace_hold *hold);

	struct callback_head task_work;
	struct work_struct work;
	struct list_head node;
};

extern const bool dstrace_holds_by_signal;

/* Never sleeps; not in an NMI or under a run queue's lock. Fails if the task has exited. */
int dstrace_hold(struct dstrace_hold *hold);

int dstrace_holds_init(void);
void dstrace_holds_exit(void);

#endif /* DSTRACE_HOLD_H */
