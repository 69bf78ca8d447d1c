// SPDX-License-Identifier: GPL-2.0
/*
 * The list of watches, and their lives.
 *
 * There is a watch for each process that a reader of code traces. It ends when the process leaves
 * its address space, or when no tracer of that reader can see the process any more. An ended watch
 * sends nothing, so it may outlive the reader. Task work holds a reference to it. Probes find it
 * under RCU, and take one only under its lock, if it has not ended.
 */
#include <linux/hashtable.h>
#include <linux/sched/mm.h>

#include "core/hooks/code_watch.h"
#include "core/percpu/log.h"
#include "core/percpu/visit.h"

static DEFINE_HASHTABLE(watches, 10);
static DEFINE_RAW_SPINLOCK(watches_lock);
static LLIST_HEAD(dead_watches);

/* Those that have config.user_code. */
static LIST_HEAD(tracers);
static DEFINE_MUTEX(tracers_mutex);
/* Those of them whose log does not say when their task left its CPU. */
static LIST_HEAD(undated_tracers);
static DEFINE_RAW_SPINLOCK(undated_lock);

struct hlist_head *dstrace_watch_bucket(const struct mm_struct *mm)
{
	return &watches[hash_ptr(mm, HASH_BITS(watches))];
}

/* Takes a reference. False if the same reader watches the same process already. */
bool dstrace_watch_list(struct dstrace_watch *watch)
{
	struct hlist_head *bucket = dstrace_watch_bucket(watch->mm);
	struct dstrace_watch *other;
	bool is_new = true;

	raw_spin_lock_irq(&watches_lock);
	hlist_for_each_entry(other, bucket, node)
		if (other->mm == watch->mm && other->process == watch->process &&
		    other->owner == watch->owner)
			is_new = false;
	if (is_new) {
		kref_get(&watch->kref);
		hlist_add_head_rcu(&watch->node, bucket);
	}
	raw_spin_unlock_irq(&watches_lock);
	return is_new;
}

static void free_dead_watches(struct work_struct *work);
static DECLARE_DELAYED_WORK(free_work, free_dead_watches);

static void free_dead_watches(struct work_struct *work)
{
	struct llist_node *dead = llist_del_all(&dead_watches);
	struct dstrace_watch *watch, *next;

	/* A probe that found a watch before its end may still be using its address space. */
	synchronize_rcu();
	llist_for_each_entry_safe(watch, next, dead, dead) {
		/* Its worker may be waiting for its process, which must not hold up the others. */
		if (work_busy(&watch->work) & WORK_BUSY_RUNNING) {
			llist_add(&watch->dead, &dead_watches);
			queue_delayed_work(system_long_wq, &free_work, HZ);
			continue;
		}
		watch->dispose(watch);
		kfree_rcu(watch, rcu);
	}
}

static void release_watch(struct kref *kref)
{
	llist_add(&container_of(kref, struct dstrace_watch, kref)->dead, &dead_watches);
	mod_delayed_work(system_long_wq, &free_work, 0);
}

void dstrace_watch_put(struct dstrace_watch *watch)
{
	kref_put(&watch->kref, release_watch);
}

/* Of a watch that has been listed. */
void dstrace_watch_end(struct dstrace_watch *watch)
{
	unsigned long flags;
	bool was_ended;

	raw_spin_lock_irqsave(&watch->lock, flags);
	was_ended = watch->ended;
	WRITE_ONCE(watch->ended, true);
	raw_spin_unlock_irqrestore(&watch->lock, flags);
	if (was_ended)
		return;

	raw_spin_lock_irqsave(&watches_lock, flags);
	hlist_del_rcu(&watch->node);
	raw_spin_unlock_irqrestore(&watches_lock, flags);
	dstrace_watch_put(watch);
}

/* False if the reader has no room. It takes a reference of its own to @page. */
bool dstrace_watch_send(struct dstrace_watch *watch, enum dstrace_code_kind kind,
			struct dstrace_span span, struct page *page)
{
	struct dstrace_code code = { kind, watch->pid, span.start, span.end - span.start, page };

	lockdep_assert_held(&watch->lock);
	return watch->ended || watch->send(watch->owner, &code);
}

static bool serves(const struct dstrace_tracer *tracer, const struct dstrace_watch *watch)
{
	struct task_struct *task = tracer->config.task;

	return tracer->config.owner == watch->owner && !READ_ONCE(tracer->ended) &&
	       (!task || READ_ONCE(task->mm) == watch->mm);
}

static void log_mark(struct dstrace_tracer *tracer, void *unused)
{
	if (!tracer->ended)
		dstrace_log_mark(tracer);
}

/* Dates what the process has run so far, so that it comes before the next record that is sent. */
void dstrace_watch_mark(struct dstrace_watch *watch)
{
	struct dstrace_tracer *tracer;
	unsigned long flags;

	dstrace_mark_address_space(watch->mm);
	if (list_empty(&undated_tracers))
		return;
	raw_spin_lock_irqsave(&undated_lock, flags);
	list_for_each_entry(tracer, &undated_tracers, undated_node)
		if (serves(tracer, watch))
			dstrace_update(tracer, log_mark, NULL);
	raw_spin_unlock_irqrestore(&undated_lock, flags);
}

static bool find_tracers(struct dstrace_watch *watch, bool resync)
{
	struct dstrace_tracer *tracer;
	bool found = false;

	list_for_each_entry(tracer, &tracers, code_node) {
		if (!serves(tracer, watch))
			continue;
		if (!resync)
			return true;
		WRITE_ONCE(tracer->resync, true);
		found = true;
	}
	return found;
}

/**
 * dstrace_watch_is_wanted() - whether a tracer of the reader can still see the process
 * @watch: the watch
 * @resync: have each such tracer give the decoder a fresh start
 *
 * Return: false if the process's memory is no longer the reader's business.
 */
bool dstrace_watch_is_wanted(struct dstrace_watch *watch, bool resync)
{
	bool wanted;

	mutex_lock(&tracers_mutex);
	wanted = find_tracers(watch, resync);
	mutex_unlock(&tracers_mutex);
	return wanted;
}

/* No tracer is removed during a @visit, which must not close a window. */
void dstrace_visit_code_tracers(dstrace_change_t *visit, void *argument)
{
	struct dstrace_tracer *tracer;

	mutex_lock(&tracers_mutex);
	list_for_each_entry(tracer, &tracers, code_node)
		if (!READ_ONCE(tracer->ended))
			visit(tracer, argument);
	mutex_unlock(&tracers_mutex);
}

void dstrace_watch_add_tracer(struct dstrace_tracer *tracer)
{
	mutex_lock(&tracers_mutex);
	list_add(&tracer->code_node, &tracers);
	mutex_unlock(&tracers_mutex);

	INIT_LIST_HEAD(&tracer->undated_node);
	raw_spin_lock_irq(&undated_lock);
	if (!tracer->config.switches && !tracer->backend->no_hardware)
		list_add(&tracer->undated_node, &undated_tracers);
	raw_spin_unlock_irq(&undated_lock);
}

static bool has_tracer(const void *owner)
{
	struct dstrace_tracer *tracer;

	list_for_each_entry(tracer, &tracers, code_node)
		if (tracer->config.owner == owner)
			return true;
	return false;
}

/* The last tracer of a reader takes all its watches with it. */
void dstrace_watch_remove_tracer(struct dstrace_tracer *tracer)
{
	struct dstrace_watch *watch;
	unsigned int i;

	raw_spin_lock_irq(&undated_lock);
	list_del(&tracer->undated_node);
	raw_spin_unlock_irq(&undated_lock);

	mutex_lock(&tracers_mutex);
	list_del(&tracer->code_node);
	if (!has_tracer(tracer->config.owner)) {
		rcu_read_lock();
		hash_for_each_rcu(watches, i, watch, node)
			if (watch->owner == tracer->config.owner)
				dstrace_watch_end(watch);
		rcu_read_unlock();
	}
	mutex_unlock(&tracers_mutex);
}

void dstrace_watches_exit(void)
{
	while (flush_delayed_work(&free_work) || delayed_work_pending(&free_work))
		cond_resched();
}
