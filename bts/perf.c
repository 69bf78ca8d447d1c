// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing BTS with perf, which uses the same DS fields and DEBUGCTL bits.
 *
 * It has two ways in: the intel_bts PMU, and a branch event of period 1, which
 * is what GDB opens. Where the PMU exists, an event of ours on every CPU keeps
 * both out. Under PTI it does not, and nothing refuses the second way: so we
 * refuse to start beside such an event, and yield to one that starts later.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/device.h>
#include <asm/msr.h>

#include "bts/bts.h"
#include "core/compat.h"
#include "core/probes.h"
#include "core/tracer.h"
#include "ds/area.h"

#define BRANCHES_RETIRED	0x00c4

static DEFINE_PER_CPU(struct perf_event *, guard);
static enum cpuhp_state guard_state;
static int intel_bts_type;

static bool uses_bts(const struct perf_event *event)
{
	return (event->pmu->capabilities & PERF_PMU_CAP_EXTENDED_HW_TYPE ||
		event->pmu->type == PERF_TYPE_RAW) &&
	       !event->attr.freq && event->attr.sample_period == 1 &&
	       (event->hw.config & INTEL_ARCH_EVENT_MASK) == BRANCHES_RETIRED;
}

bool dstrace_perf_has_bts_on(struct task_struct *task)
{
	struct perf_event_context *context;
	struct perf_event *event;
	bool found = false;

	rcu_read_lock();
	context = task_perf_context(task);
	if (context)
		list_for_each_entry_rcu(event, &context->event_list, event_entry)
			found |= uses_bts(event);
	rcu_read_unlock();
	return found;
}

static void find_cpu_wide_holder(void *holder)
{
	u64 control;

	rdmsrl(MSR_IA32_DEBUGCTLMSR, control);
	if ((control & dstrace_abilities.debugctl.trace) && !dstrace_perf_has_bts_on(current))
		WRITE_ONCE(*(int *)holder, smp_processor_id());
}

static int before_perf_enables_bts(struct kprobe *probe, struct pt_regs *regs)
{
	dstrace_yield(DSTRACE_UNIT_BTS);
	return 0;
}

static struct dstrace_probe takeover = {
	"intel_pmu_enable_bts", .on_entry = before_perf_enables_bts
};

static int watch_for_takeover(struct dstrace_refusal *why)
{
	int holder = -1, err;

	on_each_cpu(find_cpu_wide_holder, &holder, 1);
	if (holder >= 0)
		return dstrace_refuse(why, -EBUSY,
				      "perf is using BTS on CPU %d, for a branch event of period 1; end that recording first",
				      holder);
	err = dstrace_probes_attach(&takeover, 1);
	return err ? dstrace_refuse(why, err, "cannot watch perf's use of BTS (error %d)", err) : 0;
}

static int add_guard(unsigned int cpu)
{
	/* With exclude_kernel set, the PMU would check the caller's rights. */
	struct perf_event_attr attr = {
		.type		= intel_bts_type,
		.size		= sizeof(attr),
		.disabled	= 1,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event);
	per_cpu(guard, cpu) = event;
	return 0;
}

static int remove_guard(unsigned int cpu)
{
	perf_event_release_kernel(per_cpu(guard, cpu));
	return 0;
}

/* Its type is dynamic, and at boot no sysfs is mounted to read it from. */
static int find_intel_bts(void)
{
	struct device *core = dstrace_ds_pmu_device();
	struct device *device = core ? bus_find_device_by_name(core->bus, NULL, "intel_bts") : NULL;
	int type;

	if (!device)
		return 0;
	type = ((struct pmu *)dev_get_drvdata(device))->type;
	put_device(device);
	return type;
}

int dstrace_bts_exclude_perf(struct dstrace_refusal *why)
{
	int state;

	intel_bts_type = find_intel_bts();
	if (!intel_bts_type)
		return watch_for_takeover(why);

	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "dstrace/bts:online", add_guard,
				  remove_guard);
	if (state == -EBUSY)
		return dstrace_refuse(why, state,
				      "perf holds the branch hardware (an intel_bts, intel_pt or LBR recording, or GDB's 'record btrace'); end that first");
	if (state < 0)
		return dstrace_refuse(why, state, "cannot claim perf's intel_bts (error %d)",
				      state);
	guard_state = state;
	return 0;
}

void dstrace_bts_admit_perf(void)
{
	if (intel_bts_type)
		cpuhp_remove_state(guard_state);
	else
		dstrace_probes_detach(&takeover, 1);
}
