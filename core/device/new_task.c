// SPDX-License-Identifier: GPL-2.0
/* The list of a session's new tasks: those that follow.c has seen, and has yet to give rings. */
#include <linux/slab.h>

#include "core/device/new_task.h"

bool dstrace_alloc_spare(struct dstrace_member *member)
{
	member->spare = kzalloc(sizeof(*member->spare), GFP_KERNEL_ACCOUNT);
	return member->spare;
}

/**
 * dstrace_update_new_tasks() - pass a start, stop or end on to a member's new tasks
 * @session: with its mutex held, so that none of them has its rings yet
 * @parent: the serial number of a member, or DSTRACE_ANY_PARENT
 * @command: the ioctl that it was given; after an end they are not to be followed
 *
 * A task can fork between the binding of its tracer and the end of the attach.
 */
void dstrace_update_new_tasks(struct dstrace_session *session, u64 parent, unsigned int command)
{
	struct dstrace_new_task *new_task;

	raw_spin_lock_irq(&session->queue_lock);
	list_for_each_entry(new_task, &session->new_tasks, node) {
		if (parent != DSTRACE_ANY_PARENT && new_task->parent != parent)
			continue;
		if (command == DSTRACE_IOC_START || command == DSTRACE_IOC_STOP)
			new_task->start = command == DSTRACE_IOC_START;
		else if (command == DSTRACE_IOC_END || command == DSTRACE_IOC_RELEASE)
			new_task->cancelled = true;
	}
	raw_spin_unlock_irq(&session->queue_lock);
}

/* Whether @task has yet to run, and will be traced from its first instruction. */
bool dstrace_is_new_task(struct dstrace_session *session, const struct task_struct *task)
{
	struct dstrace_new_task *new_task;
	bool found = false;

	raw_spin_lock_irq(&session->queue_lock);
	list_for_each_entry(new_task, &session->new_tasks, node)
		found |= new_task->args.config.task == task && !new_task->cancelled;
	raw_spin_unlock_irq(&session->queue_lock);
	return found;
}
