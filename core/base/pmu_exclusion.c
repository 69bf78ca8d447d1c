// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping perf off one of its exclusive PMUs, with a disabled event of ours. It
 * takes one on every CPU: an event refuses others only on its own.
 */
#include <linux/cpu.h>
#include <linux/device.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "core/base/pmu_exclusion.h"

/* With exclude_kernel set, intel_bts would check the caller's rights. */
static struct perf_event *create_disabled(u32 type, u64 config, int cpu, struct task_struct *task)
{
	struct perf_event_attr attr = {
		.type		= type,
		.size		= sizeof(attr),
		.config		= config,
		.disabled	= 1,
	};

	return perf_event_create_kernel_counter(&attr, cpu, task, NULL, NULL);
}

struct creation {
	u32 type;
	u64 config;
};

static long create_here(void *argument)
{
	const struct creation *creation = argument;

	return (long)create_disabled(creation->type, creation->config, raw_smp_processor_id(),
				     NULL);
}

/* On any CPU. In a worker, since perf refuses a CPU's event to an ordinary caller. */
struct perf_event *dstrace_create_disabled_event(u32 type, u64 config)
{
	struct creation creation = { type, config };
	long event;

	cpus_read_lock();
	event = work_on_cpu(cpumask_first(cpu_online_mask), create_here, &creation);
	cpus_read_unlock();
	return (struct perf_event *)event;
}

static const struct pmu *ignored_pmu;

/* Ours may bear the name of one that the kernel lacks. */
void dstrace_ignore_pmu(const struct pmu *pmu)
{
	ignored_pmu = pmu;
}

/* Without the hotplug lock, which a software event takes. */
struct perf_event *dstrace_create_dummy_event(struct task_struct *task)
{
	return create_disabled(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, -1, task);
}

/* The type is dynamic, and at boot there is no sysfs. Any event leads to the PMUs' bus. */
int dstrace_find_pmu_type(const char *name)
{
	struct perf_event *event = dstrace_create_dummy_event(current);
	struct device *device = NULL;
	const struct pmu *pmu;
	int type;

	if (IS_ERR(event))
		return PTR_ERR(event);
	if (event->pmu->dev)
		device = bus_find_device_by_name(event->pmu->dev->bus, NULL, name);
	perf_event_release_kernel(event);
	if (!device)
		return -ENOENT;

	pmu = dev_get_drvdata(device);
	type = pmu == ignored_pmu ? -ENOENT : pmu->type;
	put_device(device);
	return type;
}

static struct dstrace_pmu_exclusion *exclusion_of(struct hlist_node *node)
{
	return hlist_entry(node, struct dstrace_pmu_exclusion, hotplug);
}

static int add_event(unsigned int cpu, struct hlist_node *node)
{
	struct dstrace_pmu_exclusion *exclusion = exclusion_of(node);
	struct perf_event *event = create_disabled(exclusion->type, 0, cpu, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event);
	*per_cpu_ptr(exclusion->events, cpu) = event;
	return 0;
}

/* Going offline detaches an event for good. */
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

/* -ENOENT, with no words, if perf has no such PMU; -EBUSY if it is using it. */
int dstrace_exclude_pmu(struct dstrace_pmu_exclusion *exclusion, struct dstrace_refusal *why)
{
	int err;

	/* These PMUs come at boot or never. */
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

/* Does nothing for a guard that is not held. */
void dstrace_admit_pmu(struct dstrace_pmu_exclusion *exclusion)
{
	if (!exclusion->events)
		return;
	cpuhp_state_remove_instance(exclusion->state, &exclusion->hotplug);
	cpuhp_remove_multi_state(exclusion->state);
	free_percpu(exclusion->events);
	exclusion->events = NULL;
}
