// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps perf's users away from one of its exclusive PMUs, by holding a disabled event of that PMU.
 * An event excludes others only on its own CPU, so there is one on every CPU.
 */
#include <linux/perf_event.h>

#include "core/base/perf_events.h"
#include "core/base/pmu_exclusion.h"

static struct dstrace_pmu_exclusion *exclusion_of(struct hlist_node *node)
{
	return hlist_entry(node, struct dstrace_pmu_exclusion, hotplug);
}

static int add_event(unsigned int cpu, struct hlist_node *node)
{
	struct dstrace_pmu_exclusion *exclusion = exclusion_of(node);
	struct perf_event *event = dstrace_create_disabled_on(exclusion->type, 0, cpu, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event);
	*per_cpu_ptr(exclusion->events, cpu) = event;
	return 0;
}

/* perf detaches the events of a CPU that goes offline, and never attaches them again. */
static int remove_event(unsigned int cpu, struct hlist_node *node)
{
	struct dstrace_pmu_exclusion *exclusion = exclusion_of(node);

	return perf_event_release_kernel(*per_cpu_ptr(exclusion->events, cpu));
}

static int add_events(struct dstrace_pmu_exclusion *exclusion)
{
	int err;

	exclusion->events = alloc_percpu(struct perf_event *);
	if (!exclusion->events)
		return -ENOMEM;
	err = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "dstrace/guard:online", add_event,
				      remove_event);
	if (err < 0)
		goto free_events;
	exclusion->state = err;
	err = cpuhp_state_add_instance(exclusion->state, &exclusion->hotplug);
	if (!err)
		return 0;

	cpuhp_remove_multi_state(exclusion->state);
free_events:
	free_percpu(exclusion->events);
	exclusion->events = NULL;
	return err;
}

/* Returns -ENOENT and leaves @why alone if perf has no such PMU, and -EBUSY if it is in use. */
int dstrace_exclude_pmu(struct dstrace_pmu_exclusion *exclusion, struct dstrace_refusal *why)
{
	int err;

	/* These PMUs are registered at boot or never, so the answer is kept. */
	if (exclusion->type <= 0 && exclusion->type != -ENOENT)
		exclusion->type = dstrace_find_pmu_type(exclusion->pmu);
	err = exclusion->type < 0 ? exclusion->type : add_events(exclusion);
	if (err == -EBUSY)
		return dstrace_refuse(why, err,
				      "perf holds the branch hardware (an intel_bts, intel_pt or LBR recording, or GDB's 'record btrace'); end that first");
	if (err && err != -ENOENT)
		return dstrace_refuse(why, err, "cannot claim perf's %s (error %d)", exclusion->pmu,
				      err);
	return err;
}

/* Does nothing unless dstrace_exclude_pmu() has succeeded. */
void dstrace_admit_pmu(struct dstrace_pmu_exclusion *exclusion)
{
	if (!exclusion->events)
		return;
	cpuhp_state_remove_instance(exclusion->state, &exclusion->hotplug);
	cpuhp_remove_multi_state(exclusion->state);
	free_percpu(exclusion->events);
	exclusion->events = NULL;
}
