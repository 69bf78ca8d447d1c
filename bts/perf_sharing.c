// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing BTS with perf, which uses the same DS fields and DEBUGCTL bits.
 *
 * perf uses BTS in two ways: the intel_bts PMU, and a branch event of period 1, which is what GDB
 * opens. Its LBR cannot run beside BTS either. Where the PMU exists, an event of ours on every CPU
 * keeps all three out. Under PTI it does not: so we refuse to start beside such an event, and yield
 * to one that starts later.
 */
#include <linux/smp.h>

#include "bts/debugctl.h"
#include "bts/perf_sharing.h"
#include "core/base/compat.h"
#include "core/base/pmu_exclusion.h"
#include "core/base/probes.h"
#include "core/percpu/visit.h"

#define BRANCHES_RETIRED	0x00c4

static struct dstrace_pmu_exclusion perf_bts = { .pmu = "intel_bts" };
static struct dstrace_pmu_exclusion perf_pt = { .pmu = "intel_pt" };
static bool watching;

static bool is_of_the_core_pmu(const struct perf_event *event)
{
	return event->pmu->capabilities & PERF_PMU_CAP_EXTENDED_HW_TYPE ||
	       event->pmu->type == PERF_TYPE_RAW;
}

static bool uses_bts(const struct perf_event *event)
{
	return !event->attr.freq && event->attr.sample_period == 1 &&
	       (event->hw.config & INTEL_ARCH_EVENT_MASK) == BRANCHES_RETIRED;
}

/* Before Haswell, perf also sets this for an event whose precise_ip is above 1. */
static bool uses_lbr(const struct perf_event *event)
{
	return event->attr.branch_sample_type;
}

static bool has_event(struct task_struct *task, bool (*matches)(const struct perf_event *event))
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
			found |= is_of_the_core_pmu(event) && matches(event);
	rcu_read_unlock();
	return found;
}

static int refuse_for_bts(struct dstrace_refusal *why, const char *where)
{
	return dstrace_refuse(why, -EBUSY,
			      "perf is using BTS on %s, for a branch event of period 1 such as GDB's 'record btrace'; end that first",
			      where);
}

static int refuse_for_lbr(struct dstrace_refusal *why, const char *where)
{
	return dstrace_refuse(why, -EBUSY,
			      "perf is using LBR on %s, for a branch stack or a ':pp' event, and BTS cannot run beside that; end it first",
			      where);
}

int dstrace_bts_check_task(struct task_struct *task, struct dstrace_refusal *why)
{
	if (has_event(task, uses_bts))
		return refuse_for_bts(why, "this task");
	return has_event(task, uses_lbr) ? refuse_for_lbr(why, "this task") : 0;
}

/* Whether perf has BTS or LBR on for a whole CPU. */
struct cpu_wide_use {
	bool bts;
	bool lbr;
};

/* The hooks keep bts_users right from here on. */
static void find_users(void *argument)
{
	struct bts_users *users = this_cpu_ptr(&bts_users);
	struct cpu_wide_use *use = argument;
	u64 control;

	rdmsrq(MSR_IA32_DEBUGCTLMSR, control);
	users->perf = control & dstrace_abilities.debugctl.trace;
	if (users->perf && !has_event(current, uses_bts))
		WRITE_ONCE(use->bts, true);
	if ((control & DEBUGCTLMSR_LBR) && !has_event(current, uses_lbr))
		WRITE_ONCE(use->lbr, true);
}

static void before_perf_enables_bts(void)
{
	dstrace_yield(DSTRACE_UNIT_BTS);
	bts_stop_stale();
	this_cpu_write(bts_users.perf, true);
}

static void before_perf_disables_bts(void)
{
	this_cpu_write(bts_users.perf, false);
}

static void before_perf_adds_lbr(void)
{
	this_cpu_inc(bts_users.lbr_events);
	this_cpu_write(bts_users.lbr_filter_is_clear, false);
	dstrace_yield(DSTRACE_UNIT_BTS);
	bts_stop_stale();
}

/* The count may be 0, if the event was added before the hooks were attached. */
static void before_perf_removes_lbr(void)
{
	if (this_cpu_read(bts_users.lbr_events))
		this_cpu_dec(bts_users.lbr_events);
}

static struct dstrace_probe takeovers[] = {
	{ "intel_pmu_lbr_del", "BTS", .on_every_entry = before_perf_removes_lbr },
	{ "intel_pmu_lbr_add", "BTS", .on_every_entry = before_perf_adds_lbr },
	{ "intel_pmu_disable_bts", "BTS", .on_every_entry = before_perf_disables_bts },
	{ "intel_pmu_enable_bts", "BTS", .on_every_entry = before_perf_enables_bts },
};

static int watch_for_takeover(struct dstrace_refusal *why)
{
	int err = dstrace_probes_attach(takeovers, ARRAY_SIZE(takeovers), why);
	struct cpu_wide_use use = {};

	if (err)
		return err == -ENOENT ? -EOPNOTSUPP : err;
	on_each_cpu(find_users, &use, 1);
	if (!use.bts && !use.lbr)
		return 0;
	dstrace_probes_detach(takeovers, ARRAY_SIZE(takeovers));
	return use.bts ? refuse_for_bts(why, "a CPU") : refuse_for_lbr(why, "a CPU");
}

int dstrace_bts_exclude_perf(struct dstrace_refusal *why)
{
	int err = dstrace_exclude_pmu(&perf_bts, why), cpu;

	for_each_possible_cpu(cpu)
		per_cpu(bts_users, cpu) = (struct bts_users) {};
	/* Where PT excludes BTS, perf's PT must be kept out too, and that keeps out its BTS. */
	if (err == -ENOENT && dstrace_abilities.generation->pt_excludes_bts)
		err = dstrace_exclude_pmu(&perf_pt, why);
	watching = err == -ENOENT;
	return watching ? watch_for_takeover(why) : err;
}

void dstrace_bts_admit_perf(void)
{
	if (watching)
		dstrace_probes_detach(takeovers, ARRAY_SIZE(takeovers));
	dstrace_admit_pmu(&perf_bts);
	dstrace_admit_pmu(&perf_pt);
}
