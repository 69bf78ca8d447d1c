// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping the branches of KVM's guests out of a trace of user mode.
 *
 * The host's PT stays on inside a guest. If the kernel is traced, a PIP packet marks each VM entry
 * and exit, and the decoder leaves out what is between. If it is not, there are no PIP packets,
 * and the guest's user mode looks like the host's. So such a tracer stops at a VM entry, and
 * starts again on the way back to the host's user mode.
 */
#include <linux/cpuhotplug.h>
#include <linux/percpu.h>

#include "core/base/compat.h"
#include "core/base/probes.h"
#include "core/percpu/resident.h"
#include "core/percpu/visit.h"
#include "pt/guest.h"

struct guest_cpu {
	struct user_return_notifier notifier;
	bool awaits_return;
};

static DEFINE_PER_CPU(struct guest_cpu, guest_cpu);
static enum cpuhp_state hotplug_state;

static bool has_no_pips(const struct dstrace_tracer *tracer)
{
	return tracer->config.unit == DSTRACE_UNIT_PT && !tracer->config.kernel;
}

static void start_again(struct dstrace_tracer *tracer, void *unused)
{
	if (has_no_pips(tracer))
		dstrace_unit_start(tracer);
}

static void on_user_return(struct user_return_notifier *notifier)
{
	user_return_notifier_unregister(notifier);
	this_cpu_write(guest_cpu.awaits_return, false);
	dstrace_visit_residents(start_again, NULL);
}

static void stop_for_guest(struct dstrace_tracer *tracer, void *unused)
{
	struct guest_cpu *cpu = this_cpu_ptr(&guest_cpu);

	if (!has_no_pips(tracer) || !tracer->running)
		return;
	dstrace_unit_stop(tracer);
	if (cpu->awaits_return)
		return;
	cpu->awaits_return = true;
	cpu->notifier.on_user_return = on_user_return;
	user_return_notifier_register(&cpu->notifier);
}

/* Interrupts are off from here into the guest, and an NMI restarts only what it has stopped. */
static int before_vm_entry(struct kprobe *probe, struct pt_regs *regs)
{
	if (dstrace_cpu_is_traced())
		dstrace_visit_residents(stop_for_guest, NULL);
	return 0;
}

/* KVM calls one or the other before each entry. */
static struct dstrace_probe probes[] = {
	{ "perf_guest_get_msrs", "PT", .on_entry = before_vm_entry },
#ifdef CONFIG_PERF_GUEST_MEDIATED_PMU
	{ "perf_load_guest_context", "PT", .on_entry = before_vm_entry },
#endif
};

/* In a task, because an interrupt could find KVM changing the same list. */
static int leave_cpu(unsigned int number)
{
	struct guest_cpu *cpu = per_cpu_ptr(&guest_cpu, number);

	local_irq_disable();
	if (cpu->awaits_return)
		on_user_return(&cpu->notifier);
	local_irq_enable();
	return 0;
}

int pt_guest_hooks_get(struct dstrace_refusal *why)
{
	int state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "dstrace/pt:online", NULL,
					      leave_cpu);
	int err;

	if (state < 0)
		return dstrace_refuse(why, state, "cannot hook CPU hotplug (error %d)", state);
	hotplug_state = state;
	err = dstrace_probes_attach(probes, ARRAY_SIZE(probes), why);
	if (err)
		cpuhp_remove_state_nocalls(hotplug_state);
	return err == -ENOENT ? -EOPNOTSUPP : err;
}

void pt_guest_hooks_put(void)
{
	dstrace_probes_detach(probes, ARRAY_SIZE(probes));
	cpuhp_remove_state(hotplug_state);
}
