// SPDX-License-Identifier: GPL-2.0
/*
 * Resident tracers: arriving on a CPU and departing, changes from other CPUs, the timed drain, and
 * notifying the sink.
 *
 * A tracer resides on the CPU that runs its target, and that CPU alone touches its hardware and its
 * sink. Other CPUs send an IPI. While it resides nowhere, tracer->lock protects the sink.
 */
#include <linux/smp.h>

#include "core/base/compat.h"
#include "core/percpu/log.h"
#include "core/percpu/pmi.h"
#include "core/percpu/resident.h"

static void arm_timer(struct dstrace_tracer *tracer)
{
	/* The callback takes no lock, so waiting for it is safe even here. */
	if (tracer->timer_cpu != tracer->cpu)
		hrtimer_cancel(&tracer->timer);
	tracer->timer_cpu = tracer->cpu;
	if (!hrtimer_is_queued(&tracer->timer))
		hrtimer_start(&tracer->timer, ns_to_ktime(tracer->config.period_ns),
			      HRTIMER_MODE_REL_PINNED_HARD);
}

/*
 * At a switch, perf may still have the hardware for the task that is leaving.
 * The retry runs before the new task's user code, so only a kernel trace has
 * lost anything by then.
 */
static void start_or_retry(struct dstrace_tracer *tracer)
{
	int err;

	if (!dstrace_wants_to_run(tracer))
		return;
	dstrace_unmask_pmi();
	err = dstrace_unit_try_start(tracer);
	if (!err || tracer->blocked)
		return;
	if (tracer->config.kernel)
		dstrace_block(tracer, err);
	dstrace_queue_cpu_work();
}

/* Not in an NMI. Does nothing unless the front end has started the tracer. */
void dstrace_unit_start(struct dstrace_tracer *tracer)
{
	if (tracer->config.period_ns && dstrace_wants_to_run(tracer))
		arm_timer(tracer);
	start_or_retry(tracer);
}

/* False if the tracer has ended, or is here already. */
bool dstrace_arrive(struct dstrace_tracer *tracer)
{
	bool arrives;

	raw_spin_lock(&tracer->lock);
	arrives = !tracer->ended && tracer->cpu == DSTRACE_NOWHERE;
	if (arrives) {
		WRITE_ONCE(tracer->cpu, smp_processor_id());
		dstrace_cpu_add(tracer);
	}
	raw_spin_unlock(&tracer->lock);
	return arrives;
}

/* The unit is stopped. Afterwards the tracer may be freed at any time. */
void dstrace_depart(struct dstrace_tracer *tracer)
{
	raw_spin_lock(&tracer->lock);
	list_del(&tracer->resident);
	WRITE_ONCE(tracer->cpu, DSTRACE_NOWHERE);
	raw_spin_unlock(&tracer->lock);
}

/* The unit is stopped. A tracer that resides here departs. */
void dstrace_end(struct dstrace_tracer *tracer, enum dstrace_end_reason reason)
{
	if (tracer->ended)
		return;
	WRITE_ONCE(tracer->ended, true);
	dstrace_log_end(tracer, reason);
	if (tracer->cpu != DSTRACE_NOWHERE)
		dstrace_depart(tracer);
}

struct update {
	struct dstrace_tracer *tracer;
	dstrace_change_t *change;
	void *argument;
	bool done;
};

static void update_here(void *argument)
{
	struct update *update = argument;
	struct dstrace_tracer *tracer = update->tracer;

	if (READ_ONCE(tracer->cpu) == smp_processor_id()) {
		update->done = true;
		dstrace_cpu_lock();
		dstrace_unit_stop(tracer);
		if (update->change)
			update->change(tracer, update->argument);
		dstrace_unit_start(tracer);
		dstrace_cpu_unlock();
		return;
	}

	raw_spin_lock(&tracer->lock);
	update->done = tracer->cpu == DSTRACE_NOWHERE;
	if (update->done && update->change)
		update->change(tracer, update->argument);
	raw_spin_unlock(&tracer->lock);
}

/**
 * dstrace_update() - drain a tracer wherever it is, and bring its unit up to date
 * @tracer: the tracer
 * @change: NULL, or what to call in between, with the tracer and its sink to itself
 * @argument: for @change
 *
 * Return: false if that needed an IPI and the caller's context forbids one.
 */
bool dstrace_update(struct dstrace_tracer *tracer, dstrace_change_t *change, void *argument)
{
	struct update update = { .tracer = tracer, .change = change, .argument = argument };
	unsigned long flags;
	int cpu;

	while (!update.done) {
		local_irq_save(flags);
		update_here(&update);
		local_irq_restore(flags);
		if (update.done)
			break;
		if (irqs_disabled() || !in_task())
			return false;
		cpu = READ_ONCE(tracer->cpu);
		if (cpu != DSTRACE_NOWHERE)
			smp_call_function_single(cpu, update_here, &update, 1);
	}
	return true;
}

/*
 * A task switch leaves the timer running, which saves two writes to the clock event device. So the
 * timer fires once more after the task has left, and wakes the reader then.
 */
static enum hrtimer_restart timed_drain(struct hrtimer *timer)
{
	struct dstrace_tracer *tracer = container_of(timer, struct dstrace_tracer, timer);
	bool again = false;

	if (READ_ONCE(tracer->cpu) == smp_processor_id()) {
		dstrace_cpu_lock();
		dstrace_unit_stop(tracer);
		start_or_retry(tracer);
		dstrace_cpu_unlock();
		again = dstrace_is_started(tracer);
	}
	dstrace_notify(tracer);
	if (!again)
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, ns_to_ktime(tracer->config.period_ns));
	return HRTIMER_RESTART;
}

static void notify_sink(struct irq_work *work)
{
	dstrace_call_notify(container_of(work, struct dstrace_tracer, notify));
}

void dstrace_notify(struct dstrace_tracer *tracer)
{
	if (!tracer->sink->ops->notify)
		return;
	atomic_inc(&tracer->notifications);
	if (irq_work_queue(&tracer->notify))
		return;
	atomic_dec(&tracer->notifications);
	if (READ_ONCE(tracer->cpu) != smp_processor_id())
		return;
	/*
	 * The irq_work is pending, perhaps on a CPU that the target has left and that is slow to
	 * run it. The target runs here, so notify the sink from here too.
	 */
	WRITE_ONCE(tracer->notify_here, true);
	dstrace_queue_cpu_work();
}

static void wake_in_worker(struct work_struct *work)
{
	struct dstrace_sink *sink = container_of(work, struct dstrace_tracer, wake)->sink;

	sink->ops->wake(sink);
}

/* From the sink's notify. Under PREEMPT_RT the locks of wait queues and of signals sleep. */
void dstrace_wake(struct dstrace_tracer *tracer)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		queue_work(system_dfl_wq, &tracer->wake);
	else
		tracer->sink->ops->wake(tracer->sink);
}

void dstrace_resident_init(struct dstrace_tracer *tracer)
{
	raw_spin_lock_init(&tracer->lock);
	tracer->cpu = DSTRACE_NOWHERE;
	tracer->timer_cpu = DSTRACE_NOWHERE;
	hrtimer_setup(&tracer->timer, timed_drain, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	tracer->notify = DSTRACE_IRQ_WORK(notify_sink);
	INIT_WORK(&tracer->wake, wake_in_worker);
}

/* An ended tracer arms no timer, and only the timer can still notify. */
void dstrace_resident_destroy(struct dstrace_tracer *tracer)
{
	hrtimer_cancel(&tracer->timer);
	/* The work can run on two CPUs at once, and irq_work_sync() would wait for only one. */
	atomic_cond_read_acquire(&tracer->notifications, !VAL);
	flush_work(&tracer->wake);
}
