// SPDX-License-Identifier: GPL-2.0
/*
 * The interrupt, and the lock that keeps it off a CPU's tracers.
 *
 * Their holder has interrupts off, so only an NMI can come in. It takes no lock:
 * if it finds the CPU busy it leaves a note, and dstrace_cpu_unlock() does its
 * work.
 */
#include <linux/percpu.h>
#include <asm/nmi.h>

#include "core/percpu/interrupt.h"
#include "core/percpu/pmi.h"
#include "core/percpu/unit.h"

struct dstrace_cpu {
	struct list_head residents;
	bool busy;
	bool missed_nmi;
	unsigned int nmis;
	struct irq_work work;
};

static DEFINE_PER_CPU(struct dstrace_cpu, dstrace_cpu);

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

bool dstrace_cpu_is_locked(void)
{
	return this_cpu_read(dstrace_cpu.busy);
}

/* With the CPU locked. */
void dstrace_cpu_add(struct dstrace_tracer *tracer)
{
	list_add_tail(&tracer->resident, this_cpu_ptr(&dstrace_cpu.residents));
}

/* With preemption off. Only a hint, unless interrupts are off too. */
bool dstrace_cpu_is_traced(void)
{
	return !list_empty(this_cpu_ptr(&dstrace_cpu.residents));
}

/* With preemption off. It counts while there is a tracer. */
unsigned int dstrace_nmis_here(void)
{
	return this_cpu_read(dstrace_cpu.nmis);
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

	list_for_each_entry(tracer, &cpu->residents, resident) {
		if (!tracer->interrupted)
			continue;
		dstrace_start_or_block(tracer);
		/* The interrupted code may be about to write back a value that undoes the stop. */
		if (!tracer->running)
			dstrace_queue_cpu_work();
	}
	dstrace_backends_stop_stale();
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

/* After a crash, perhaps of the lock's holder: stops the units, calls no sink, and stays locked. */
void dstrace_cpu_abandon(void)
{
	struct list_head *residents = dstrace_cpu_lock();
	struct dstrace_tracer *tracer;

	list_for_each_entry(tracer, residents, resident)
		if (tracer->running)
			tracer->backend->stop(tracer);
}

/* Runs before perf's handler, which acknowledges every status bit. */
static int dstrace_nmi_first(unsigned int type, struct pt_regs *regs)
{
	struct dstrace_cpu *cpu = this_cpu_ptr(&dstrace_cpu);
	bool busy = READ_ONCE(cpu->busy);

	cpu->nmis++;
	/* An older note must go: an unlock inside perf's handler would forget what was running. */
	WRITE_ONCE(cpu->missed_nmi, busy);
	if (busy)
		dstrace_backends_mute(true);
	else
		interrupt_residents(cpu);
	return NMI_DONE;
}

/* Runs after it: to unmask before the status is clear gives spurious NMIs. */
static int dstrace_nmi_last(unsigned int type, struct pt_regs *regs)
{
	struct dstrace_cpu *cpu = this_cpu_ptr(&dstrace_cpu);
	bool busy = READ_ONCE(cpu->busy);
	bool ours;

	dstrace_expire_pmi_claims();
	ours = dstrace_take_pmi_claim();
	/* Nobody has looked at the unit. Every switch is busy, traced or not. */
	ours |= busy && !list_empty(&cpu->residents);
	if (ours)
		dstrace_unmask_pmi();
	if (busy)
		dstrace_backends_mute(false);
	else
		resume_residents(cpu);
	/* A unit that ran for nobody has only now been found. */
	if (!ours && dstrace_take_pmi_claim()) {
		dstrace_unmask_pmi();
		ours = true;
	}
	return ours ? NMI_HANDLED : NMI_DONE;
}

/*
 * The kernel must never report this one as slow: it would print with the units
 * running and NMIs still blocked, which takes more branches than BTS can hold.
 */
static struct nmiaction last_action = {
	.list		= LIST_HEAD_INIT(last_action.list),
	.handler	= dstrace_nmi_last,
	.max_duration	= U64_MAX,
	.name		= "dstrace_last",
};

/* In a hard interrupt, for a tracer that resides here. Returns whether its sink was called. */
static bool notify_if_due_here(struct dstrace_tracer *tracer)
{
	if (!xchg(&tracer->notify_here, false))
		return false;
	atomic_inc(&tracer->notifications);
	dstrace_call_notify(tracer);
	return true;
}

static void do_cpu_work(struct irq_work *work)
{
	struct list_head *residents = dstrace_cpu_lock();
	struct dstrace_tracer *tracer;

	dstrace_backends_stop_stale();
	list_for_each_entry(tracer, residents, resident)
		dstrace_start_or_block(tracer);
	dstrace_cpu_unlock();

	/* No NMI changes the list, but a sink may release any tracer. The rest get a new walk. */
	list_for_each_entry(tracer, residents, resident) {
		if (notify_if_due_here(tracer)) {
			irq_work_queue(work);
			break;
		}
	}
}

/* Stops strays, retries their starts and notifies their sinks, once interrupts are on again. */
void dstrace_queue_cpu_work(void)
{
	irq_work_queue(this_cpu_ptr(&dstrace_cpu.work));
}

void __init dstrace_interrupt_init(void)
{
	int number;

	for_each_possible_cpu(number) {
		struct dstrace_cpu *cpu = per_cpu_ptr(&dstrace_cpu, number);

		INIT_LIST_HEAD(&cpu->residents);
		cpu->work = DSTRACE_IRQ_WORK(do_cpu_work);
	}
}

static int register_handlers(struct dstrace_refusal *why)
{
	int err = __register_nmi_handler(NMI_LOCAL, &last_action);

	if (err)
		goto refuse;
	err = register_nmi_handler(NMI_LOCAL, dstrace_nmi_first, NMI_FLAG_FIRST, "dstrace_first");
	if (!err)
		return 0;
	unregister_nmi_handler(NMI_LOCAL, "dstrace_last");
refuse:
	return dstrace_refuse(why, err, "cannot hook NMIs (error %d)", err);
}

static void unregister_handlers(void)
{
	int number;

	unregister_nmi_handler(NMI_LOCAL, "dstrace_first");
	unregister_nmi_handler(NMI_LOCAL, "dstrace_last");
	for_each_possible_cpu(number)
		irq_work_sync(per_cpu_ptr(&dstrace_cpu.work, number));
}

const struct dstrace_hook_group dstrace_nmi_hooks = {
	.setup		= register_handlers,
	.teardown	= unregister_handlers,
};
