// SPDX-License-Identifier: GPL-2.0
/*
 * Holding a task with task work, which neither it nor its parent can see. This is also how a
 * probe, which cannot sleep, has the task that it runs in allocate or wait.
 *
 * Upstream does not export task_work_add(). The last fput() of a file would call it for us, but
 * not from an interrupt and not for a new child, which are the two cases that need it. So we
 * push onto the task's list ourselves. That is all there is to it for a task that is known not
 * to have closed the list, and that needs no IPI.
 */
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/task_work.h>

#include "core/base/task_work.h"

static void run_in_task(struct callback_head *head)
{
	struct dstrace_task_work *work = container_of(head, struct dstrace_task_work, head);

	work->run(work);
	module_put(THIS_MODULE);
}

/**
 * dstrace_task_work_add() - have a task run a function before its next user instruction
 * @task: current, or a child that has not been woken yet
 * @work: not in use; the holds of one task run newest first
 *
 * Takes no lock.
 *
 * Return: false for a task that has no user mode, or no longer.
 */
bool dstrace_task_work_add(struct task_struct *task, struct dstrace_task_work *work)
{
	struct callback_head *first = READ_ONCE(task->task_works);

	/* do_exit() gives up the mm before it closes the list, and cannot go on meanwhile. */
	if (!task->mm || (task->flags & PF_KTHREAD))
		return false;

	/* Task work cannot be cancelled. The caller is a hook, and whoever set it pins us. */
	__module_get(THIS_MODULE);
	init_task_work(&work->head, run_in_task);
	do {
		work->head.next = first;
	} while (!try_cmpxchg(&task->task_works, &first, &work->head));
	set_tsk_thread_flag(task, TIF_NOTIFY_RESUME);
	return true;
}

void dstrace_task_work_exit(void)
{
	/* The last callback has dropped its reference, but may not have returned. */
	synchronize_rcu_tasks();
}
