// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's list of resident tracers, the lock on it, and the NMI handlers that drain them.
 *
 * The lock is a per-CPU flag. Its holder has interrupts off, so only an NMI can come in, and an NMI
 * cannot wait. It leaves its work to the holder:
 *
 *	holder				NMI
 *	busy = true
 *					sees busy: mutes the units, sets missed_nmi
 *					perf's handler runs
 *					unmutes the units
 *	busy = false
 *	sees missed_nmi: stops, drains and restarts the units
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

/* With preemption off. NMIs are counted only while a tracer exists. */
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
		/*
		 * The interrupted code, such as KVM, may be about to write back a saved MSR and so
		 * turn the unit on again. Check once interrupts are on.
		 */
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

/*
 * For kdump: stops this CPU's units without calling any sink, and leaves the CPU locked. The code
 * that crashed may have held the lock.
 */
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
	/* Before the drain, whose claim must hold however long this NMI takes. */
	dstrace_expire_pmi_claims();
	/*
	 * Also clear the flag that an earlier NMI may have left:
	 *
	 *	the holder clears busy, and has yet to test missed_nmi
	 *	this NMI stops the units, and notes which were running
	 *	a hook in perf's handler locks and unlocks the CPU
	 *	that unlock sees missed_nmi, and notes that none was running
	 *
	 * The units would then stay off.
	 */
	WRITE_ONCE(cpu->missed_nmi, busy);
	if (busy)
		dstrace_backends_mute(true);
	else
		interrupt_residents(cpu);
	return NMI_DONE;
}

/* Runs after perf's handler: unmasking the PMI before its status is clear gives spurious NMIs. */
static int dstrace_nmi_last(unsigned int type, struct pt_regs *regs)
{
	struct dstrace_cpu *cpu = this_cpu_ptr(&dstrace_cpu);
	bool busy = READ_ONCE(cpu->busy);
	bool ours = dstrace_take_pmi_claim();

	/*
	 * With the CPU locked no unit was drained, so the NMI may be ours. But every task switch
	 * takes the lock, so claim it only if a tracer resides here.
	 */
	ours |= busy && !list_empty(&cpu->residents);
	if (ours)
		dstrace_unmask_pmi();
	if (busy)
		dstrace_backends_mute(false);
	else
		resume_residents(cpu);
	/* resume_residents() may just have found a stale unit, which may have raised this NMI. */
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

	/*
	 * No NMI changes the list, but a sink's notify may release any tracer. So call only one
	 * sink, and run again for the rest.
	 */
	list_for_each_entry(tracer, residents, resident) {
		if (notify_if_due_here(tracer)) {
			irq_work_queue(work);
			break;
		}
	}
}

/*
 * Once interrupts are on again, this CPU stops stale units, retries the starts that failed, and
 * notifies the sinks that have notify_here set.
 */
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
