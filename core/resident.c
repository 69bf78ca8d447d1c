// SPDX-License-Identifier: GPL-2.0
/*
 * Tracers on a CPU: starting and stopping their units, the interrupt and the
 * timed drain.
 *
 * A tracer resides on the CPU that runs its target, and that CPU alone touches
 * its hardware and its sink. Others send an IPI. While it resides nowhere, its
 * lock does the same job.
 *
 * On the CPU, interrupts are off and only an NMI can come in. It takes no lock:
 * if it finds the CPU busy it leaves a note, and dstrace_cpu_unlock() does its
 * work.
 */
#include <linux/jiffies.h>
#include <linux/percpu.h>
#include <linux/smp.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "core/compat.h"
#include "core/log.h"
#include "core/tracer.h"

/*
 * A PMI skids, so the drain that meets a threshold may be a switch's or another
 * NMI's, and the PMI then finds nothing to do. Unclaimed, it would be reported
 * as an unknown NMI. So claim this NMI and the next, for a short while.
 */
#define PMI_CLAIMS		2
#define PMI_CLAIM_JIFFIES	(HZ / 4)

struct dstrace_cpu {
	struct list_head residents;
	bool busy;
	bool missed_nmi;
	unsigned int claims;
	unsigned long claim_until;
	struct irq_work retry;
};

static DEFINE_PER_CPU(struct dstrace_cpu, dstrace_cpu);

/* Delivery masks the entry. apic_write() is not exported by every kernel. */
static void unmask_pmi(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

static bool wants_to_run(const struct dstrace_tracer *tracer)
{
	return dstrace_is_started(tracer) && !tracer->ended && !tracer->running;
}

void dstrace_block(struct dstrace_tracer *tracer, int err)
{
	enum dstrace_gap_reason reason = DSTRACE_GAP_BUSY;

	if (err == -ENOSPC)
		reason = DSTRACE_GAP_RING_FULL;
	else if (err == -EOVERFLOW)
		reason = DSTRACE_GAP_OVERFLOW;
	else if (err == -ESHUTDOWN)
		reason = DSTRACE_GAP_OFFLINE;
	if (!tracer->blocked)
		dstrace_log_gap(tracer, reason, 0);
	tracer->blocked = true;
}

void dstrace_halt(struct dstrace_tracer *tracer, enum dstrace_gap_reason reason)
{
	dstrace_log_gap(tracer, reason, 0);
	WRITE_ONCE(tracer->started, false);
}

static int start_hardware(struct dstrace_tracer *tracer)
{
	int err = dstrace_kernel_is_leaving() ? -ESHUTDOWN : tracer->backend->start(tracer);

	if (!err) {
		tracer->running = true;
		tracer->blocked = false;
	}
	return err;
}

static void start_or_block(struct dstrace_tracer *tracer)
{
	int err = wants_to_run(tracer) ? start_hardware(tracer) : 0;

	if (err)
		dstrace_block(tracer, err);
}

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

	if (!wants_to_run(tracer))
		return;
	unmask_pmi();
	err = start_hardware(tracer);
	if (!err || tracer->blocked)
		return;
	if (tracer->config.kernel)
		dstrace_block(tracer, err);
	irq_work_queue(this_cpu_ptr(&dstrace_cpu.retry));
}

/* Not in an NMI. Does nothing unless the front end has started the tracer. */
void dstrace_unit_start(struct dstrace_tracer *tracer)
{
	if (tracer->config.period_ns && wants_to_run(tracer))
		arm_timer(tracer);
	start_or_retry(tracer);
}

/* Afterwards the sink has every record. */
void dstrace_unit_stop(struct dstrace_tracer *tracer)
{
	struct dstrace_cpu *cpu = this_cpu_ptr(&dstrace_cpu);

	if (!tracer->running)
		return;
	tracer->backend->stop(tracer);
	tracer->running = false;
	if (tracer->backend->drain(tracer)) {
		cpu->claims = PMI_CLAIMS;
		cpu->claim_until = jiffies + PMI_CLAIM_JIFFIES;
	}
}

static void set_busy(struct dstrace_cpu *cpu, bool busy)
{
	/* The other side is an NMI on this CPU. */
	barrier();
	WRITE_ONCE(cpu->busy, busy);
	barrier();
}

struct list_head *dstrace_cpu_lock(void)
{
	struct dstrace_cpu *cpu = this_cpu_ptr(&dstrace_cpu);

	lockdep_assert_irqs_disabled();
	set_busy(cpu, true);
	return &cpu->residents;
}

/* With preemption off. Only a hint, unless interrupts are off too. */
bool dstrace_cpu_is_traced(void)
{
	return !list_empty(this_cpu_ptr(&dstrace_cpu.residents));
}

static void interrupt_residents(struct dstrace_cpu *cpu)
{
	struct dstrace_tracer *tracer;

	list_for_each_entry(tracer, &cpu->residents, resident) {
		tracer->interrupted = tracer->running;
		dstrace_unit_stop(tracer);
	}
}

static void resume_residents(struct dstrace_cpu *cpu)
{
	struct dstrace_tracer *tracer;

	list_for_each_entry(tracer, &cpu->residents, resident)
		if (tracer->interrupted)
			start_or_block(tracer);
}

void dstrace_cpu_unlock(void)
{
	struct dstrace_cpu *cpu = this_cpu_ptr(&dstrace_cpu);

	for (;;) {
		set_busy(cpu, false);
		if (likely(!READ_ONCE(cpu->missed_nmi)))
			return;
		set_busy(cpu, true);
		WRITE_ONCE(cpu->missed_nmi, false);
		interrupt_residents(cpu);
		resume_residents(cpu);
	}
}

/* Runs before perf's handler, which acknowledges every status bit. */
static int dstrace_nmi_first(unsigned int type, struct pt_regs *regs)
{
	struct dstrace_cpu *cpu = this_cpu_ptr(&dstrace_cpu);
	bool busy = READ_ONCE(cpu->busy);

	/* An older note must go: an unlock inside perf's handler would forget what was running. */
	WRITE_ONCE(cpu->missed_nmi, busy);
	if (!busy)
		interrupt_residents(cpu);
	return NMI_DONE;
}

/* Runs after it: to unmask before the status is clear gives spurious NMIs. */
static int dstrace_nmi_last(unsigned int type, struct pt_regs *regs)
{
	struct dstrace_cpu *cpu = this_cpu_ptr(&dstrace_cpu);
	bool busy = READ_ONCE(cpu->busy);
	bool ours = cpu->claims && time_before(jiffies, cpu->claim_until);

	cpu->claims = ours ? cpu->claims - 1 : 0;
	/* Nobody has looked at the unit. Every switch is busy, traced or not. */
	ours |= busy && !list_empty(&cpu->residents);
	if (ours)
		unmask_pmi();
	if (!busy)
		resume_residents(cpu);
	return ours ? NMI_HANDLED : NMI_DONE;
}

static void retry_residents(struct irq_work *work)
{
	struct list_head *residents = dstrace_cpu_lock();
	struct dstrace_tracer *tracer;

	list_for_each_entry(tracer, residents, resident)
		start_or_block(tracer);
	dstrace_cpu_unlock();
}

/* @visit may make its tracer depart. */
void dstrace_visit_residents(dstrace_change_t *visit, void *argument)
{
	struct dstrace_tracer *tracer, *following;
	struct list_head *residents;
	unsigned long flags;

	local_irq_save(flags);
	residents = dstrace_cpu_lock();
	list_for_each_entry_safe(tracer, following, residents, resident)
		visit(tracer, argument);
	dstrace_cpu_unlock();
	local_irq_restore(flags);
}

/* From a hook in perf, which can run in an NMI that has found us busy. */
static bool visit_unless_busy(dstrace_change_t *visit, enum dstrace_unit unit)
{
	if (this_cpu_read(dstrace_cpu.busy))
		return false;
	dstrace_visit_residents(visit, &unit);
	return true;
}

static bool runs_unit(const struct dstrace_tracer *tracer, const enum dstrace_unit *unit)
{
	return tracer->config.unit == *unit && tracer->running;
}

static void yield_unit(struct dstrace_tracer *tracer, void *unit)
{
	if (runs_unit(tracer, unit)) {
		dstrace_unit_stop(tracer);
		dstrace_block(tracer, -EBUSY);
	}
}

/**
 * dstrace_yield() - give this CPU's unit to someone who is about to take it
 * @unit: the hardware
 *
 * The tracer logs a gap, and tries again at each switch and timed drain.
 */
void dstrace_yield(enum dstrace_unit unit)
{
	/* Inside an NMI the other party had the unit already. */
	visit_unless_busy(yield_unit, unit);
}

static void drain_unit(struct dstrace_tracer *tracer, void *unit)
{
	if (runs_unit(tracer, unit)) {
		dstrace_unit_stop(tracer);
		start_or_block(tracer);
	}
}

/* False if that cannot be done now. */
bool dstrace_drain_here(enum dstrace_unit unit)
{
	return visit_unless_busy(drain_unit, unit);
}

/* False if the tracer has ended, or is here already. */
bool dstrace_arrive(struct dstrace_tracer *tracer)
{
	bool arrives;

	raw_spin_lock(&tracer->lock);
	arrives = !tracer->ended && tracer->cpu == DSTRACE_NOWHERE;
	if (arrives) {
		WRITE_ONCE(tracer->cpu, smp_processor_id());
		list_add_tail(&tracer->resident, this_cpu_ptr(&dstrace_cpu.residents));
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
 * A switch leaves the timer running, which spares it two writes to the clock
 * device. So it fires once after the task has left, and wakes the reader then.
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
	struct dstrace_tracer *tracer = container_of(work, struct dstrace_tracer, notify);

	tracer->sink->ops->notify(tracer->sink);
}

void dstrace_notify(struct dstrace_tracer *tracer)
{
	irq_work_queue(&tracer->notify);
}

void dstrace_resident_init(struct dstrace_tracer *tracer)
{
	raw_spin_lock_init(&tracer->lock);
	tracer->cpu = DSTRACE_NOWHERE;
	tracer->timer_cpu = DSTRACE_NOWHERE;
	hrtimer_setup(&tracer->timer, timed_drain, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	init_irq_work(&tracer->notify, notify_sink);
}

/* An ended tracer arms no timer, and only the timer can still notify. */
void dstrace_resident_destroy(struct dstrace_tracer *tracer)
{
	hrtimer_cancel(&tracer->timer);
	irq_work_sync(&tracer->notify);
}

int dstrace_residents_get(void)
{
	int number, err;

	for_each_possible_cpu(number) {
		struct dstrace_cpu *cpu = per_cpu_ptr(&dstrace_cpu, number);

		INIT_LIST_HEAD(&cpu->residents);
		init_irq_work(&cpu->retry, retry_residents);
	}

	err = register_nmi_handler(NMI_LOCAL, dstrace_nmi_last, 0, "dstrace_last");
	if (err)
		return err;
	err = register_nmi_handler(NMI_LOCAL, dstrace_nmi_first, NMI_FLAG_FIRST, "dstrace_first");
	if (err)
		unregister_nmi_handler(NMI_LOCAL, "dstrace_last");
	return err;
}

void dstrace_residents_put(void)
{
	int number;

	unregister_nmi_handler(NMI_LOCAL, "dstrace_first");
	unregister_nmi_handler(NMI_LOCAL, "dstrace_last");
	for_each_possible_cpu(number)
		irq_work_sync(per_cpu_ptr(&dstrace_cpu.retry, number));
}
