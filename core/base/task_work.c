// SPDX-License-Identifier: GPL-2.0
/*
 * Task work keeps a task out of user mode in a way that neither it nor its parent can see. It is
 * also how a probe, which cannot sleep, makes the task that it runs in allocate or wait.
 *
 * Linux does not export task_work_add(). The last fput() of a file would call it for us, but not
 * from an interrupt and not for a new child, which are the two cases that need it. So this file
 * pushes onto the task's list itself. That is enough for a task that is known not to have closed
 * its list, and that needs no IPI.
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
 * @work: not in use; a task runs its newest work first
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

	/*
	 * Task work cannot be cancelled, so it pins the module. The module cannot be unloading now:
	 * the caller runs for a tracer, whose front end pins it too.
	 */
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
