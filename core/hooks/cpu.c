// SPDX-License-Identifier: GPL-2.0
/*
 * Tracers of a CPU, and the hooks for hotplug, sleep, reboot and kdump.
 *
 * A CPU's tracer resides there while the CPU is up. Hotplug, sleep and kexec lose the state of the
 * hardware or the address of its buffer, so the tracer logs a gap and departs before each, and
 * arrives again afterwards. Tracers of tasks, and those that their caller schedules, keep running,
 * unless another kernel is about to get the memory that their units write to.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "core/hooks/cpu.h"
#include "core/percpu/log.h"
#include "core/percpu/resident.h"

/*
 * RCU lists, read with interrupts off. Only a caller-scheduled tracer is added without the hotplug
 * lock.
 */
static DEFINE_PER_CPU(struct hlist_head, cpu_tracers);
/* Taken inside the hotplug lock. Keeps a tracer in its list while its backend resumes it. */
static DEFINE_MUTEX(resume_mutex);
static enum cpuhp_state hotplug_state;
static bool system_is_going_down;

struct hlist_head *dstrace_cpu_bucket(int cpu)
{
	return per_cpu_ptr(&cpu_tracers, cpu);
}

static void tracers_arrive(void *unused)
{
	struct dstrace_tracer *tracer;

	if (READ_ONCE(system_is_going_down))
		return;
	dstrace_cpu_lock();
	hlist_for_each_entry_rcu(tracer, this_cpu_ptr(&cpu_tracers), binding, irqs_disabled()) {
		if (!tracer->config.caller_scheduled && dstrace_arrive(tracer)) {
			dstrace_log_switch_in(tracer, current, DSTRACE_IN_STARTED, 0);
			dstrace_unit_start(tracer);
		}
	}
	dstrace_cpu_unlock();
}

static void tracers_depart(void *unused)
{
	struct list_head *residents = dstrace_cpu_lock();
	struct dstrace_tracer *tracer, *following;

	list_for_each_entry_safe(tracer, following, residents, resident) {
		dstrace_unit_stop(tracer);
		if (tracer->config.task || tracer->config.caller_scheduled)
			continue;
		if (dstrace_is_started(tracer))
			dstrace_log_gap(tracer, DSTRACE_GAP_OFFLINE, 0);
		/* Hotplug would move the timer to another CPU. */
		hrtimer_cancel(&tracer->timer);
		if (tracer->config.period_ns)
			dstrace_notify(tracer);
		dstrace_depart(tracer);
	}
	dstrace_backends_leave_cpu();
	list_for_each_entry(tracer, residents, resident)
		dstrace_unit_start(tracer);
	dstrace_cpu_unlock();
}

/* True around a suspend, when the MSRs may be lost at any moment while tasks are still traced. */
bool dstrace_cpus_may_reset(void)
{
	return READ_ONCE(system_is_going_down);
}

static void resume_backend(struct dstrace_tracer *tracer, bool after_sleep)
{
	if (tracer->backend->resume)
		tracer->backend->resume(tracer, after_sleep);
}

static int cpu_comes_up(unsigned int cpu)
{
	struct dstrace_tracer *tracer;

	hlist_for_each_entry_rcu(tracer, dstrace_cpu_bucket(cpu), binding, true)
		resume_backend(tracer, false);
	return smp_call_function_single(cpu, tracers_arrive, NULL, 1);
}

static int cpu_goes_down(unsigned int cpu)
{
	return smp_call_function_single(cpu, tracers_depart, NULL, 1);
}

static void resume_after_sleep(void)
{
	struct dstrace_tracer *tracer;
	int cpu;

	mutex_lock(&resume_mutex);
	for_each_online_cpu(cpu)
		hlist_for_each_entry_rcu(tracer, dstrace_cpu_bucket(cpu), binding, true)
			resume_backend(tracer, true);
	mutex_unlock(&resume_mutex);
}

static void set_going_down(bool down)
{
	cpus_read_lock();
	/* On the way back too, so that no backend trusts what it wrote before the sleep. */
	WRITE_ONCE(system_is_going_down, true);
	on_each_cpu(tracers_depart, NULL, 1);
	if (!down)
		resume_after_sleep();
	WRITE_ONCE(system_is_going_down, down);
	on_each_cpu(tracers_arrive, NULL, 1);
	cpus_read_unlock();
}

static int on_power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	dstrace_forbid_starts(event == PM_RESTORE_PREPARE);
	set_going_down(event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		       event == PM_RESTORE_PREPARE);
	return NOTIFY_OK;
}

static int on_reboot(struct notifier_block *block, unsigned long event, void *unused)
{
	dstrace_forbid_starts(true);
	set_going_down(true);
	return NOTIFY_OK;
}

/* kdump calls no notifier. The other CPUs halt for good in an NMI. */
static int on_crash(struct kprobe *probe, struct pt_regs *regs)
{
	dstrace_forbid_starts(true);
	dstrace_cpu_abandon();
	return 0;
}

static struct dstrace_probe crash_probe = {
	"machine_crash_shutdown", "stopping the units before kdump", .optional = true,
	.on_entry = on_crash
};

static struct notifier_block power_notifier = { .notifier_call = on_power_event };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

int dstrace_cpu_bind(struct dstrace_tracer *tracer, struct dstrace_refusal *why)
{
	int cpu = tracer->config.cpu;
	bool accepted;

	cpus_read_lock();
	accepted = cpu_online(cpu) || tracer->config.even_offline;
	if (accepted) {
		/* The CPU may have gone and come since the backend prepared. */
		resume_backend(tracer, false);
		hlist_add_head_rcu(&tracer->binding, dstrace_cpu_bucket(cpu));
		smp_call_function_single(cpu, tracers_arrive, NULL, 1);
	}
	cpus_read_unlock();
	return accepted ? 0 : dstrace_refuse(why, -ENODEV, "CPU %d is offline", cpu);
}

void dstrace_cpu_unbind(struct dstrace_tracer *tracer)
{
	cpus_read_lock();
	mutex_lock(&resume_mutex);
	hlist_del_rcu(&tracer->binding);
	mutex_unlock(&resume_mutex);
	cpus_read_unlock();
}

static int hook_hotplug(struct dstrace_refusal *why)
{
	int state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "dstrace:online", cpu_comes_up,
					      cpu_goes_down);

	if (state < 0)
		return dstrace_refuse(why, state, "cannot hook CPU hotplug (error %d)", state);
	hotplug_state = state;
	return 0;
}

static void unhook_hotplug(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}

/*
 * These notifiers are registered at load, and not for the first tracer. Tasks keep running after a
 * notification, so the first tracer may be made too late to receive it.
 */
void __init dstrace_power_init(void)
{
	/* These fail only for a block that is registered already. */
	register_pm_notifier(&power_notifier);
	register_reboot_notifier(&reboot_notifier);
}

void dstrace_power_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&power_notifier);
}

const struct dstrace_hook_group dstrace_crash_hooks = {
	.probes	= &crash_probe,
	.count	= 1,
};

const struct dstrace_hook_group dstrace_hotplug_hooks = {
	.setup		= hook_hotplug,
	.teardown	= unhook_hotplug,
};
