// SPDX-License-Identifier: GPL-2.0
/*
 * Following new threads and children. The fork probe cannot sleep, so it only
 * puts a hold on the new task, which gets its rings before its first user
 * instruction. It has its parent's credentials, so the permission carries over.
 *
 * Under PREEMPT_RT the probe may not allocate either. So each followed task has a
 * record ready for its next child, and makes another before its fork returns.
 */
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/device/session.h"

/* Stands in for a limit that is higher, or absent, lest a thousand threads get 4 MiB each. */
#define MOST_TO_SHARE	(IS_ENABLED(CONFIG_X86_32) ? SZ_64M : SZ_256M)

struct dstrace_newborn {
	struct dstrace_hold hold;
	struct dstrace_session *session;
	struct dstrace_plan plan;
	struct list_head node;		/* among the session's, until it has its rings */
	u64 parent;			/* the serial number of that member */
	bool start;
	bool disowned;
};

/*
 * Nobody knows how many tasks will come, so each takes a smaller share of what
 * is left. 8 MiB, the usual limit, lasts for more than 200.
 */
static void fit_to_quota(const struct dstrace_newborn *newborn, struct dstrace_rings_spec *spec)
{
	size_t left = min_t(size_t, dstrace_quota_left(&spec->quota), MOST_TO_SHARE);
	size_t share = left / (8 * (newborn->session->count + 4));

	spec->data_size = clamp(round_down(share, PAGE_SIZE), newborn->plan.min_data_size,
				spec->data_size);
	/* Any other size would have only small chunks. */
	if (spec->chunk_order && spec->data_size < newborn->plan.spec.data_size)
		spec->data_size = max(rounddown_pow_of_two(spec->data_size),
				      newborn->plan.min_data_size);
	spec->log_size = clamp_t(size_t, round_down(share / 4, PAGE_SIZE), DSTRACE_MIN_RING_SIZE,
				 spec->log_size);
	if (spec->watermark > spec->data_size / 2)
		spec->watermark = 0;
}

/* The rings of tasks that have exited come free as soon as the reader has read them. */
static bool wait_for_release(struct dstrace_newborn *newborn)
{
	struct dstrace_session *session = newborn->session;
	unsigned long releases = session->releases;
	int err;

	if (!dstrace_session_may_pause(session, &newborn->plan) ||
	    !dstrace_session_has_ended_member(session))
		return false;
	mutex_unlock(&session->mutex);
	err = wait_event_state(session->memory, READ_ONCE(session->releases) != releases,
			       DSTRACE_HOLD_STATE);
	mutex_lock(&session->mutex);
	return !err;
}

static void give_rings(struct dstrace_newborn *newborn)
{
	struct dstrace_session *session = newborn->session;
	struct dstrace_rings_spec spec;
	struct dstrace_refusal why;
	int err;

	mutex_lock(&session->mutex);
	do {
		err = 0;
		if (newborn->disowned)
			break;
		spec = newborn->plan.spec;
		fit_to_quota(newborn, &spec);
		err = dstrace_session_add(session, &newborn->plan, &spec, newborn->start, &why);
	} while ((err == -EDQUOT || err == -ENOSPC) && wait_for_release(newborn));

	/* The reader may have attached it before the fork probe ran, or it was killed. */
	if (err < 0 && err != -EEXIST && err != -ESRCH && err != -EINTR) {
		session->missed_reason = why;
		atomic_inc(&session->missed);
	}
	mutex_unlock(&session->mutex);
}

static void begin_life(struct dstrace_hold *hold)
{
	struct dstrace_newborn *newborn = container_of(hold, struct dstrace_newborn, hold);

	give_rings(newborn);

	raw_spin_lock_irq(&newborn->session->queue_lock);
	list_del(&newborn->node);
	raw_spin_unlock_irq(&newborn->session->queue_lock);

	put_cred(newborn->plan.spec.quota.cred);
	dstrace_session_put(newborn->session);
	kfree(newborn);
}

bool dstrace_stock_newborn(struct dstrace_member *member)
{
	member->spare = kzalloc(sizeof(*member->spare), GFP_KERNEL_ACCOUNT);
	return member->spare;
}

static void restock(struct dstrace_hold *hold)
{
	struct dstrace_member *member = container_of(hold, struct dstrace_member, restock);

	dstrace_stock_newborn(member);
	member->restocking = false;
	dstrace_member_put(member);
}

/* NULL if there was no memory last time. */
static struct dstrace_newborn *take_spare(struct dstrace_member *parent)
{
	if (parent->restocking)
		return NULL;
	parent->restock.run = restock;
	parent->restocking = dstrace_hold(current, &parent->restock);
	if (parent->restocking)
		kref_get(&parent->kref);
	return xchg(&parent->spare, NULL);
}

void dstrace_follow(struct dstrace_sink *sink, struct task_struct *child)
{
	struct dstrace_member *parent = container_of(sink, struct dstrace_rings, sink)->owner;
	struct dstrace_session *session = parent->plan.config.owner;
	struct dstrace_newborn *newborn = take_spare(parent);

	if (!newborn) {
		atomic_inc(&session->missed);
		return;
	}
	newborn->hold.run = begin_life;
	newborn->session = session;
	kref_get(&session->kref);
	newborn->parent = parent->serial;
	newborn->start = dstrace_is_started(sink->tracer);
	newborn->plan = parent->plan;
	newborn->plan.config.task = child;
	newborn->plan.config.start_on_exec = dstrace_config_of(sink->tracer)->start_on_exec;
	newborn->plan.still_allowed = NULL;
	get_cred(newborn->plan.spec.quota.cred);

	raw_spin_lock(&session->queue_lock);
	list_add_tail(&newborn->node, &session->newborns);
	raw_spin_unlock(&session->queue_lock);

	/* Only a task that has user mode is followed, and so its children have it too. */
	WARN_ON_ONCE(!dstrace_hold(child, &newborn->hold));
}

/**
 * dstrace_settle_newborns() - pass on to new tasks what became of their parent
 * @session: with its mutex held, so that none of them has its rings yet
 * @parent: the serial number of a member, or DSTRACE_ANY_PARENT
 * @command: the ioctl that it was given; after an end they are not to be followed
 *
 * A task can fork between the binding of its tracer and the end of the attach.
 */
void dstrace_settle_newborns(struct dstrace_session *session, u64 parent, unsigned int command)
{
	struct dstrace_newborn *newborn;

	raw_spin_lock_irq(&session->queue_lock);
	list_for_each_entry(newborn, &session->newborns, node) {
		if (parent != DSTRACE_ANY_PARENT && newborn->parent != parent)
			continue;
		if (command == DSTRACE_IOC_START || command == DSTRACE_IOC_STOP)
			newborn->start = command == DSTRACE_IOC_START;
		else if (command == DSTRACE_IOC_END || command == DSTRACE_IOC_RELEASE)
			newborn->disowned = true;
	}
	raw_spin_unlock_irq(&session->queue_lock);
}

/* It has yet to run, and will be traced from its first instruction. */
bool dstrace_is_newborn(struct dstrace_session *session, const struct task_struct *task)
{
	struct dstrace_newborn *newborn;
	bool found = false;

	raw_spin_lock_irq(&session->queue_lock);
	list_for_each_entry(newborn, &session->newborns, node)
		found |= newborn->plan.config.task == task && !newborn->disowned;
	raw_spin_unlock_irq(&session->queue_lock);
	return found;
}
