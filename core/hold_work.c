// SPDX-License-Identifier: GPL-2.0
/* Holding a task with task work, which nobody else can see. Debian exports it. */
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/task_work.h>

#include "core/hold.h"

const bool dstrace_holds_by_signal;

static void run_in_task(struct callback_head *work)
{
	struct dstrace_hold *hold = container_of(work, struct dstrace_hold, task_work);

	hold->run(hold);
	hold->done(hold);
	module_put(THIS_MODULE);
}

int dstrace_hold(struct dstrace_hold *hold)
{
	int err;

	/* A module cannot cancel task work. The caller's descriptor pins us meanwhile. */
	__module_get(THIS_MODULE);
	init_task_work(&hold->task_work, run_in_task);
	err = task_work_add(hold->task, &hold->task_work, TWA_RESUME);
	if (err)
		module_put(THIS_MODULE);
	return err;
}

int __init dstrace_holds_init(void)
{
	return 0;
}

void dstrace_holds_exit(void)
{
	/* The last callback has dropped its reference, but may not have returned. */
	synchronize_rcu_tasks();
}
