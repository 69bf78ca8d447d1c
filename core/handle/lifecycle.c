// SPDX-License-Identifier: GPL-2.0
/*
 * Making and releasing tracers, and sharing the backends between them.
 *
 * dstrace_create_tracer() checks the request, hooks the kernel, claims the unit and binds the
 * tracer to its target, stopped. From then on it resides on whichever CPU runs the target
 * (core/percpu/resident.c). It ends when its task exits or gains privilege, or at the latest in
 * dstrace_release(), which undoes the request in reverse.
 *
 * tracer_mutex protects the counts below, the users of hooks, and which tracer is bound to which
 * target. Readers of the bindings use RCU, and touch nothing of an ended tracer but its lock.
 */
#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "core/handle/lifecycle.h"
#include "core/hooks/code_watch.h"
#include "core/hooks/cpu.h"
#include "core/hooks/groups.h"
#include "core/hooks/jit_code.h"
#include "core/hooks/kernel_text.h"
#include "core/hooks/ranges.h"
#include "core/hooks/task.h"
#include "core/percpu/log.h"
#include "core/percpu/resident.h"

static struct {
	unsigned int claims;
	unsigned int task_tracers;
	unsigned int cpu_tracers;
	struct task_struct *reserved_by;
} usage[DSTRACE_MAX_BACKENDS];

static DEFINE_MUTEX(tracer_mutex);

/* Attaches each of the core's hooks that can be. Returns them, for dstrace_hooks_release(). */
unsigned long dstrace_hooks_try_all(void)
{
	unsigned long all = DEVICE_HOOKS | CODE_HOOKS | BIT(HOOK_PAUSE) | BIT(HOOK_KERNEL_TEXT);
	unsigned long held = 0;
	unsigned int i;

	mutex_lock(&tracer_mutex);
	for_each_set_bit(i, &all, NR_HOOKS)
		if (!dstrace_hooks_get(BIT(i), NULL))
			held |= BIT(i);
	mutex_unlock(&tracer_mutex);
	return held;
}

void dstrace_hooks_release(unsigned long held)
{
	mutex_lock(&tracer_mutex);
	dstrace_hooks_put(held);
	mutex_unlock(&tracer_mutex);
}

/* Returns a backend that is in use and that this CPU cannot run beside @backend, or NULL. */
static const struct dstrace_backend *find_rival(const struct dstrace_backend *backend)
{
	unsigned int unit;

	if (!backend->exclusive)
		return NULL;
	for (unit = 0; unit < dstrace_nr_backends; unit++) {
		const struct dstrace_backend *other = dstrace_backend_of(unit);

		if (other != backend && other->exclusive && usage[unit].claims)
			return other;
	}
	return NULL;
}

static int backend_get(const struct dstrace_backend *backend, unsigned long hook_set,
		       struct dstrace_refusal *why)
{
	const struct dstrace_backend *rival = find_rival(backend);
	int err;

	if (rival)
		return dstrace_refuse(why, -EADDRINUSE,
				      "this CPU cannot use %s while another trace uses %s; end that one, or use %s too",
				      backend->name, rival->name, rival->name);
	err = dstrace_hooks_get(hook_set, why);
	if (err)
		return err;
	if (!usage[backend->unit].claims) {
		err = backend->claim(why);
		if (err) {
			dstrace_hooks_put(hook_set);
			return err;
		}
	}
	usage[backend->unit].claims++;
	return 0;
}

static void backend_put(const struct dstrace_backend *backend, unsigned long hook_set)
{
	if (!--usage[backend->unit].claims)
		backend->free();
	dstrace_hooks_put(hook_set);
}

static int check_available(const struct dstrace_backend *backend, bool for_task,
			   struct dstrace_refusal *why)
{
	struct task_struct *reserved_by = usage[backend->unit].reserved_by;
	struct dstrace_refusal reason;
	enum dstrace_unit_state state = dstrace_backend_state(backend->unit, &reason);

	if (backend->no_hardware)
		return 0;
	if (for_task && usage[backend->unit].cpu_tracers)
		return dstrace_refuse(why, -EADDRINUSE,
				      "%s is in use by a CPU-wide trace (record -C, or the oops_branches option), and a task's trace cannot share it; end that one first",
				      backend->name);
	if (!for_task && usage[backend->unit].task_tracers)
		return dstrace_refuse(why, -EADDRINUSE,
				      "%s is in use by the trace of a task, and a CPU-wide trace cannot share it; end that one first",
				      backend->name);
	if (reserved_by && reserved_by != current)
		return dstrace_refuse(why, -EADDRINUSE,
				      "ds_selftest is using %s; try again in a moment",
				      backend->name);
	if (state == DSTRACE_STATE_ABSENT || (state == DSTRACE_STATE_FAILED && !reserved_by))
		return dstrace_refuse(why, -EOPNOTSUPP, "no %s: %s", backend->name, reason.text);
	return 0;
}

static struct hlist_head *bucket_of(const struct dstrace_config *config)
{
	return config->task ? dstrace_task_bucket(config->task) : dstrace_cpu_bucket(config->cpu);
}

static int check_target_is_free(const struct dstrace_config *config,
				const struct dstrace_backend *backend, struct dstrace_refusal *why)
{
	struct dstrace_tracer *other;
	unsigned int count = 0;

	hlist_for_each_entry(other, bucket_of(config), binding) {
		if (other->config.task != config->task)
			continue;
		/* Each switch looks at them all, under the run queue's lock. */
		if (!other->config.caller_scheduled && ++count == DSTRACE_MAX_TRACERS_OF_TARGET)
			return dstrace_refuse(why, -ENOSPC,
					      "this %s has %u tracers already; release one, or close its descriptor",
					      config->task ? "task" : "CPU", count);
		if (other->backend != backend || READ_ONCE(other->ended))
			continue;
		/* Their caller runs only one of them at a time. */
		if (config->caller_scheduled && other->config.caller_scheduled)
			continue;
		if (config->owner && other->config.owner == config->owner)
			return dstrace_refuse(why, -EEXIST, "this descriptor traces it already");
		if (!backend->no_hardware)
			return dstrace_refuse(why, -EADDRINUSE,
					      "another tracer is using %s on this %s; end that trace first",
					      backend->name, config->task ? "task" : "CPU");
	}
	return 0;
}

static int check_request(const struct dstrace_config *config,
			 const struct dstrace_backend *backend, struct dstrace_refusal *why)
{
	int err = check_available(backend, config->task, why);

	if (err)
		return err;
	if (!config->task && (config->cpu < 0 || config->cpu >= nr_cpu_ids ||
			      !cpu_possible(config->cpu)))
		return dstrace_refuse(why, -ENODEV, "there is no CPU %d", config->cpu);
	return check_target_is_free(config, backend, why) ?: backend->check(config, why);
}

static void unprepare(struct dstrace_tracer *tracer)
{
	if (tracer->backend_data)
		tracer->backend->unprepare(tracer);
}

static int bind(struct dstrace_tracer *tracer, struct dstrace_refusal *why)
{
	if (tracer->config.caller_scheduled) {
		hlist_add_head_rcu(&tracer->binding, bucket_of(&tracer->config));
		return 0;
	}
	return tracer->config.task ? dstrace_task_bind(tracer, why) : dstrace_cpu_bind(tracer, why);
}

static unsigned int *count_of(const struct dstrace_tracer *tracer)
{
	enum dstrace_unit unit = tracer->config.unit;

	return tracer->config.task ? &usage[unit].task_tracers : &usage[unit].cpu_tracers;
}

static LLIST_HEAD(reap_list);

static void reap_tracers(struct work_struct *work)
{
	struct dstrace_tracer *tracer, *next;

	llist_for_each_entry_safe(tracer, next, llist_del_all(&reap_list), reap) {
		void (*reaped)(struct dstrace_sink *sink) = tracer->reaped;
		struct dstrace_sink *sink = tracer->sink;

		dstrace_release(tracer);
		reaped(sink);
	}
}

static DECLARE_WORK(reap_work, reap_tracers);

/* Finishes pending atomic releases first, or their tracers could get a new request refused. */
static void lock_after_reaping(void)
{
	flush_work(&reap_work);
	mutex_lock(&tracer_mutex);
}

/* Whether ds_selftest could have the backend: it is unused, or a test is in progress. */
bool dstrace_can_test(const struct dstrace_backend *backend)
{
	bool can;

	lock_after_reaping();
	can = !usage[backend->unit].claims || usage[backend->unit].reserved_by;
	mutex_unlock(&tracer_mutex);
	return can;
}

int dstrace_check_available(const struct dstrace_backend *backend, bool for_task,
			    struct dstrace_refusal *why)
{
	int err;

	lock_after_reaping();
	err = check_available(backend, for_task, why);
	mutex_unlock(&tracer_mutex);
	return err;
}

static void free_tracer(struct dstrace_tracer *tracer)
{
	dstrace_resident_destroy(tracer);
	if (tracer->config.task)
		put_task_struct(tracer->config.task);
	kfree_rcu(tracer, rcu);
}

/* The work of dstrace_request(), which documents the errors. */
struct dstrace_tracer *dstrace_create_tracer(const struct dstrace_config *config,
					     struct dstrace_sink *sink, struct dstrace_refusal *why)
{
	const struct dstrace_backend *backend = dstrace_backend_of(config->unit);
	struct dstrace_tracer *tracer;
	int err;

	tracer = kzalloc(sizeof(*tracer), GFP_KERNEL_ACCOUNT);
	if (!tracer)
		return ERR_PTR(dstrace_refuse(why, -ENOMEM, "the kernel is out of memory"));
	tracer->config = *config;
	tracer->backend = backend;
	tracer->sink = sink;
	tracer->hooks = dstrace_hooks_for(config);
	sink->tracer = tracer;
	dstrace_resident_init(tracer);
	if (config->task)
		get_task_struct(config->task);

	lock_after_reaping();
	err = check_request(config, backend, why) ?: backend_get(backend, tracer->hooks, why);
	if (err)
		goto unlock;

	err = backend->prepare ? backend->prepare(tracer, why) : 0;
	if (err)
		goto put_unit;
	dstrace_log_begin(tracer);
	err = bind(tracer, why);
	if (err)
		goto unprepare;
	++*count_of(tracer);
	mutex_unlock(&tracer_mutex);

	dstrace_ranges_find(tracer);
	dstrace_watch_kernel(tracer);
	dstrace_watch_code(tracer);
	return tracer;

unprepare:
	unprepare(tracer);
put_unit:
	backend_put(backend, tracer->hooks);
unlock:
	mutex_unlock(&tracer_mutex);
	free_tracer(tracer);
	return ERR_PTR(err);
}

static void end_on_request(struct dstrace_tracer *tracer, void *unused)
{
	dstrace_end(tracer, DSTRACE_END_REQUESTED);
}

/* Unlike a stop, this is final, and ends the log too. */
void dstrace_finish(struct dstrace_tracer *tracer)
{
	dstrace_update(tracer, end_on_request, NULL);
}

/**
 * dstrace_release() - end a tracer and free it
 * @tracer: the tracer
 *
 * The sink gets the last records, and is not called once this has returned.
 */
void dstrace_release(struct dstrace_tracer *tracer)
{
	dstrace_finish(tracer);
	dstrace_unwatch_code(tracer);
	dstrace_unwatch_kernel(tracer);

	mutex_lock(&tracer_mutex);
	if (tracer->config.task)
		dstrace_task_unbind(tracer);
	else
		dstrace_cpu_unbind(tracer);
	--*count_of(tracer);
	unprepare(tracer);
	backend_put(tracer->backend, tracer->hooks);
	mutex_unlock(&tracer_mutex);

	free_tracer(tracer);
}

/**
 * dstrace_release_atomic() - end a tracer now and free it later
 * @tracer: a tracer of this CPU or of the current task
 * @done: called, in process context, once the sink may be freed
 *
 * Of the sink's operations only notify can be called once this has returned.
 */
void dstrace_release_atomic(struct dstrace_tracer *tracer, void (*done)(struct dstrace_sink *))
{
	WARN_ON_ONCE(!dstrace_update(tracer, end_on_request, NULL));
	tracer->reaped = done;
	llist_add(&tracer->reap, &reap_list);
	schedule_work(&reap_work);
}

/**
 * dstrace_reserve() - keep an idle unit for the current task, to test it
 * @unit: the hardware; one that failed its selftest will do
 * @why: the reason for a refusal
 *
 * Return: 0, -EADDRINUSE if the unit has a tracer, or why it cannot be claimed.
 */
int dstrace_reserve(enum dstrace_unit unit, struct dstrace_refusal *why)
{
	const struct dstrace_backend *backend = dstrace_backend_of(unit);
	int err;

	lock_after_reaping();
	if (usage[unit].claims)
		err = dstrace_refuse(why, -EADDRINUSE, "%s is in use; end the other traces first",
				     backend->name);
	else
		err = backend_get(backend, FOLLOWING_HOOKS, why);
	if (!err)
		usage[unit].reserved_by = current;
	mutex_unlock(&tracer_mutex);
	return err;
}

void dstrace_unreserve(enum dstrace_unit unit)
{
	lock_after_reaping();
	usage[unit].reserved_by = NULL;
	backend_put(dstrace_backend_of(unit), FOLLOWING_HOOKS);
	mutex_unlock(&tracer_mutex);
}

void __init dstrace_tracers_init(void)
{
	dstrace_interrupt_init();
	dstrace_power_init();
}

void dstrace_tracers_exit(void)
{
	flush_work(&reap_work);
	dstrace_watches_exit();
	dstrace_power_exit();
}
