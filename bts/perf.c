// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing BTS with perf, which uses the same DS fields and DEBUGCTL bits.
 *
 * It has two ways in: the intel_bts PMU, and a branch event of period 1, which
 * is what GDB opens. Where the PMU exists, an event of ours on every CPU keeps
 * both out. Under PTI it does not, and nothing refuses the second way: so we
 * refuse to start beside such an event, and yield to one that starts later.
 */
#include <linux/smp.h>

#include "bts/bts.h"
#include "core/compat.h"
#include "core/guard.h"
#include "core/probes.h"
#include "core/tracer.h"

#define BRANCHES_RETIRED	0x00c4

static struct dstrace_guard bts_guard = { .pmu = "intel_bts" };
static struct dstrace_guard pt_guard = { .pmu = "intel_pt" };
static bool watching;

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

	if (!dstrace_abilities.perf_has_ds)
		return false;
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

	rdmsrq(MSR_IA32_DEBUGCTLMSR, control);
	if ((control & dstrace_abilities.debugctl.trace) && !dstrace_perf_has_bts_on(current))
		WRITE_ONCE(*(int *)holder, smp_processor_id());
}

static void before_perf_enables_bts(void)
{
	dstrace_yield(DSTRACE_UNIT_BTS);
}

static struct dstrace_probe takeover = {
	"intel_pmu_enable_bts", "BTS", .on_every_entry = before_perf_enables_bts
};

static int watch_for_takeover(struct dstrace_refusal *why)
{
	int holder = -1, err;

	on_each_cpu(find_cpu_wide_holder, &holder, 1);
	if (holder >= 0)
		return dstrace_refuse(why, -EBUSY,
				      "perf is using BTS on CPU %d, for a branch event of period 1; end that recording first",
				      holder);
	err = dstrace_probes_attach(&takeover, 1, why);
	return err == -ENOENT ? -EOPNOTSUPP : err;
}

int dstrace_bts_exclude_perf(struct dstrace_refusal *why)
{
	int err = dstrace_guard_get(&bts_guard, why);

	/* Where PT excludes BTS, perf's PT must be kept out too, and that keeps out its BTS. */
	if (err == -ENOENT && dstrace_abilities.generation->pt_excludes_bts)
		err = dstrace_guard_get(&pt_guard, why);
	watching = err == -ENOENT;
	return watching ? watch_for_takeover(why) : err;
}

void dstrace_bts_admit_perf(void)
{
	if (watching)
		dstrace_probes_detach(&takeover, 1);
	dstrace_guard_put(&bts_guard);
	dstrace_guard_put(&pt_guard);
}
