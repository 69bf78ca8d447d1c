// SPDX-License-Identifier: GPL-2.0
/* What a hook can do with all the tracers that reside on the CPU where it runs. */
#include <linux/mm_types.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include "core/percpu/log.h"
#include "core/percpu/resident.h"
#include "core/percpu/visit.h"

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

struct selection {
	dstrace_filter_t *filter;
	dstrace_change_t *change;
	void *argument;
	bool found;
};

static void test_one(struct dstrace_tracer *tracer, void *argument)
{
	struct selection *selection = argument;

	selection->found |= selection->filter(tracer, selection->argument);
}

bool dstrace_any_resident(dstrace_filter_t *filter, void *argument)
{
	struct selection selection = { .filter = filter, .argument = argument };

	dstrace_visit_residents(test_one, &selection);
	return selection.found;
}

static void update_one(struct dstrace_tracer *tracer, void *argument)
{
	struct selection *selection = argument;

	if (tracer->config.caller_scheduled ||
	    (selection->filter && !selection->filter(tracer, selection->argument)))
		return;
	dstrace_unit_stop(tracer);
	selection->change(tracer, selection->argument);
	/* If @change ended the tracer it may have been released, but RCU keeps the memory. */
	dstrace_unit_start(tracer);
}

/**
 * dstrace_update_residents() - stop, drain, change and restart this CPU's tracers
 * @filter: picks the tracers; NULL picks all. Those that their caller schedules are left out.
 * @change: runs with the unit stopped, so what it logs has an exact position in the data
 * @argument: for both
 */
void dstrace_update_residents(dstrace_filter_t *filter, dstrace_change_t *change, void *argument)
{
	struct selection selection = { .filter = filter, .change = change, .argument = argument };

	dstrace_visit_residents(update_one, &selection);
}

static void log_mark(struct dstrace_tracer *tracer, void *unused)
{
	dstrace_log_mark(tracer);
}

static void mark_sibling(void *mm)
{
	if (current->mm == mm)
		dstrace_update_residents(NULL, log_mark, NULL);
}

/*
 * Logs the time in the traces of this process's running threads. The reader then knows that their
 * branches so far came before whatever is logged next.
 */
void dstrace_mark_threads(bool this_one_too)
{
	struct mm_struct *mm = current->mm;

	preempt_disable();
	if (atomic_read(&mm->mm_users) > 1 && !irqs_disabled())
		smp_call_function_many(mm_cpumask(mm), mark_sibling, mm, 1);
	if (this_one_too)
		mark_sibling(mm);
	preempt_enable();
}

/* The same for the threads of any process, the current one included. */
void dstrace_mark_address_space(struct mm_struct *mm)
{
	preempt_disable();
	if (!irqs_disabled())
		smp_call_function_many(mm_cpumask(mm), mark_sibling, mm, 1);
	mark_sibling(mm);
	preempt_enable();
}

static bool follows_kernel(const struct dstrace_tracer *tracer, void *argument)
{
	const bool *decoders_only = argument;

	return *decoders_only ? tracer->config.kernel_bytes : tracer->config.kernel_code;
}

static void mark_kernel_traces(void *decoders_only)
{
	dstrace_update_residents(follows_kernel, log_mark, decoders_only);
}

/* The same for every trace whose reader names the kernel's code, or only if it decodes that. */
void dstrace_mark_cpus(bool decoders_only)
{
	if (irqs_disabled())
		mark_kernel_traces(&decoders_only);
	else
		on_each_cpu(mark_kernel_traces, &decoders_only, 1);
}

/* For hooks in perf, which can run in an NMI that came while this CPU was locked. */
static bool visit_unless_busy(dstrace_change_t *visit, enum dstrace_unit unit)
{
	if (dstrace_cpu_is_locked())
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
	/*
	 * If the CPU is locked, this is an NMI, and whoever restarts the unit there had it already.
	 */
	visit_unless_busy(yield_unit, unit);
}

static void drain_unit(struct dstrace_tracer *tracer, void *unit)
{
	if (runs_unit(tracer, unit)) {
		dstrace_unit_stop(tracer);
		dstrace_start_or_block(tracer);
	}
}

/* Drains and restarts this CPU's tracers of @unit. Returns false if the CPU is locked. */
bool dstrace_drain_here(enum dstrace_unit unit)
{
	return visit_unless_busy(drain_unit, unit);
}
