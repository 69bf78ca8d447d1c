// SPDX-License-Identifier: GPL-2.0
/*
 * Following new threads and children. The fork probe cannot sleep, so it only queues task work on
 * the new task, which gets its rings there, before its first user instruction. It has its parent's
 * credentials, so the permission carries over.
 *
 * Under PREEMPT_RT the probe may not allocate either. So each followed task has a spare struct
 * dstrace_new_task for its next child, and allocates another before its fork returns.
 */
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/device/follow.h"
#include "core/device/new_task.h"
#include "core/device/references.h"

/* Caps a locked-memory limit that is higher or absent, or 1,000 threads would get 4 MiB each. */
#define MOST_TO_SHARE	(IS_ENABLED(CONFIG_X86_32) ? SZ_64M : SZ_256M)

/*
 * Nobody knows how many tasks will come, so each takes a smaller share of what
 * is left. 8 MiB, the usual limit, lasts for more than 200.
 */
static void fit_to_quota(const struct dstrace_new_task *new_task, struct dstrace_rings_spec *spec)
{
	size_t left = min_t(size_t, dstrace_quota_left(&spec->quota), MOST_TO_SHARE);
	size_t share = left / (8 * (new_task->session->count + 4));

	spec->data_size = clamp(round_down(share, PAGE_SIZE), new_task->args.min_data_size,
				spec->data_size);
	/* Any other size would have only small chunks. */
	if (spec->chunk_order && spec->data_size < new_task->args.spec.data_size)
		spec->data_size = max(rounddown_pow_of_two(spec->data_size),
				      new_task->args.min_data_size);
	spec->log_size = clamp_t(size_t, round_down(share / 4, PAGE_SIZE), DSTRACE_MIN_RING_SIZE,
				 spec->log_size);
	if (spec->watermark > spec->data_size / 2)
		spec->watermark = 0;
}

/* The rings of tasks that have exited come free as soon as the reader has read them. */
static bool wait_for_release(struct dstrace_new_task *new_task)
{
	struct dstrace_session *session = new_task->session;
	unsigned long releases = session->releases;
	int err;

	if (!dstrace_session_may_pause(session, &new_task->args) ||
	    !dstrace_session_has_ended_member(session))
		return false;
	mutex_unlock(&session->mutex);
	err = wait_event_state(session->memory, READ_ONCE(session->releases) != releases,
			       DSTRACE_TASK_WORK_STATE);
	mutex_lock(&session->mutex);
	return !err;
}

static void give_rings(struct dstrace_new_task *new_task)
{
	struct dstrace_session *session = new_task->session;
	struct dstrace_rings_spec spec;
	struct dstrace_refusal why;
	int err;

	mutex_lock(&session->mutex);
	do {
		err = 0;
		if (new_task->cancelled)
			break;
		spec = new_task->args.spec;
		fit_to_quota(new_task, &spec);
		err = dstrace_session_add(session, &new_task->args, &spec, new_task->start, &why);
	} while ((err == -EDQUOT || err == -ENOSPC) && wait_for_release(new_task));

	/* The reader may have attached it before the fork probe ran, or it was killed. */
	if (err < 0 && err != -EEXIST && err != -ESRCH && err != -EINTR) {
		session->missed_reason = why;
		atomic_inc(&session->missed);
	}
	mutex_unlock(&session->mutex);
}

static void attach_new_task(struct dstrace_task_work *work)
{
	struct dstrace_new_task *new_task = container_of(work, struct dstrace_new_task, work);

	give_rings(new_task);

	raw_spin_lock_irq(&new_task->session->queue_lock);
	list_del(&new_task->node);
	raw_spin_unlock_irq(&new_task->session->queue_lock);

	put_cred(new_task->args.spec.quota.cred);
	dstrace_session_put(new_task->session);
	kfree(new_task);
}

static void refill(struct dstrace_task_work *work)
{
	struct dstrace_member *member = container_of(work, struct dstrace_member, refill);

	dstrace_alloc_spare(member);
	member->refilling = false;
	dstrace_member_put(member);
}

/* Also queues the allocation of the next spare. Returns NULL if the last allocation failed. */
static struct dstrace_new_task *take_spare(struct dstrace_member *parent)
{
	if (parent->refilling)
		return NULL;
	parent->refill.run = refill;
	parent->refilling = dstrace_task_work_add(current, &parent->refill);
	if (parent->refilling)
		kref_get(&parent->kref);
	return xchg(&parent->spare, NULL);
}

void dstrace_follow(struct dstrace_sink *sink, struct task_struct *child)
{
	struct dstrace_member *parent = container_of(sink, struct dstrace_rings, sink)->owner;
	struct dstrace_session *session = parent->args.config.owner;
	struct dstrace_new_task *new_task = take_spare(parent);

	if (!new_task) {
		atomic_inc(&session->missed);
		return;
	}
	new_task->work.run = attach_new_task;
	new_task->session = session;
	kref_get(&session->kref);
	new_task->parent = parent->serial;
	new_task->start = dstrace_is_started(sink->tracer);
	new_task->args = parent->args;
	new_task->args.config.task = child;
	new_task->args.config.start_on_exec = dstrace_config_of(sink->tracer)->start_on_exec;
	new_task->args.still_allowed = NULL;
	get_cred(new_task->args.spec.quota.cred);

	raw_spin_lock(&session->queue_lock);
	list_add_tail(&new_task->node, &session->new_tasks);
	raw_spin_unlock(&session->queue_lock);

	/* Only a task that has user mode is followed, and so its children have it too. */
	WARN_ON_ONCE(!dstrace_task_work_add(child, &new_task->work));
}
