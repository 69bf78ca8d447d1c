// SPDX-License-Identifier: GPL-2.0
/* Disabled perf events, which make perf reserve hardware or set up state, and finding its PMUs. */
#include <linux/cpu.h>
#include <linux/device.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "core/base/perf_events.h"

/* With exclude_kernel set, intel_bts would check the caller's rights. */
struct perf_event *dstrace_create_disabled_on(u32 type, u64 config, int cpu,
					      struct task_struct *task)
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

	return (long)dstrace_create_disabled_on(creation->type, creation->config,
						raw_smp_processor_id(), NULL);
}

/* Creates it on any online CPU, and in a worker: perf refuses a CPU's event to an ordinary user. */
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

/* Hides dstrace's PMU from dstrace_find_pmu_type(), since it may be named intel_bts too. */
void dstrace_ignore_pmu(const struct pmu *pmu)
{
	ignored_pmu = pmu;
}

/* The caller must not hold the hotplug lock, which creating a software event takes. */
struct perf_event *dstrace_create_dummy_event(struct task_struct *task)
{
	return dstrace_create_disabled_on(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, -1, task);
}

/*
 * Returns the type number of the kernel's PMU @name, or -ENOENT. The number is dynamic, and sysfs
 * is not mounted at boot. So this reaches the bus of PMUs through a dummy event.
 */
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
