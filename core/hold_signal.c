// SPDX-License-Identifier: GPL-2.0
/*
 * Holding a task with SIGSTOP, for kernels that do not export task_work_add().
 * That stops its whole process, and the parent or a debugger can see it.
 */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/spinlock.h>

#include "core/hold.h"

const bool dstrace_holds_by_signal = true;

static struct workqueue_struct *hold_queue;
static LIST_HEAD(holds);
static DEFINE_SPINLOCK(holds_lock);

static bool process_is_held(struct task_struct *task)
{
	struct dstrace_hold *hold;

	list_for_each_entry(hold, &holds, node)
		if (same_thread_group(hold->task, task))
			return true;
	return false;
}

/* The held thread may have died, and a signal to it would then reach nobody. */
static void continue_process(struct task_struct *task)
{
	rcu_read_lock();
	kill_pid(task_tgid(task), SIGCONT, 1);
	rcu_read_unlock();
}

/*
 * The hold is done before the process goes on, since that may preempt us and need
 * the hold again. Meanwhile a stand-in keeps other holds from continuing it.
 */
static void run_in_worker(struct work_struct *work)
{
	struct dstrace_hold *hold = container_of(work, struct dstrace_hold, work);
	struct dstrace_hold stand_in = { .task = get_task_struct(hold->task) };

	hold->run(hold);

	spin_lock_irq(&holds_lock);
	list_replace(&hold->node, &stand_in.node);
	spin_unlock_irq(&holds_lock);

	hold->done(hold);

	spin_lock_irq(&holds_lock);
	list_del(&stand_in.node);
	if (!process_is_held(stand_in.task))
		continue_process(stand_in.task);
	spin_unlock_irq(&holds_lock);
	put_task_struct(stand_in.task);
}

int dstrace_hold(struct dstrace_hold *hold)
{
	unsigned long flags;
	int err;

	spin_lock_irqsave(&holds_lock, flags);
	err = send_sig(SIGSTOP, hold->task, 1);
	if (!err)
		list_add(&hold->node, &holds);
	spin_unlock_irqrestore(&holds_lock, flags);
	if (err)
		return err;

	INIT_WORK(&hold->work, run_in_worker);
	queue_work(hold_queue, &hold->work);
	return 0;
}

int __init dstrace_holds_init(void)
{
	hold_queue = alloc_workqueue("dstrace_hold", WQ_UNBOUND, WQ_MAX_ACTIVE);
	return hold_queue ? 0 : -ENOMEM;
}

void dstrace_holds_exit(void)
{
	destroy_workqueue(hold_queue);
}
