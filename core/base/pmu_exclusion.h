/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BASE_PMU_EXCLUSION_H
#define DSTRACE_BASE_PMU_EXCLUSION_H

#include <linux/cpuhotplug.h>
#include <linux/dstrace.h>

struct pmu;

struct dstrace_pmu_exclusion {
	const char *pmu;

	int type;
	struct perf_event * __percpu *events;	/* NULL unless it is held */
	enum cpuhp_state state;
	struct hlist_node hotplug;
};

struct perf_event *dstrace_create_disabled_event(u32 type, u64 config);
struct perf_event *dstrace_create_dummy_event(struct task_struct *task);

int dstrace_find_pmu_type(const char *name);
void dstrace_ignore_pmu(const struct pmu *pmu);

int dstrace_exclude_pmu(struct dstrace_pmu_exclusion *exclusion, struct dstrace_refusal *why);
void dstrace_admit_pmu(struct dstrace_pmu_exclusion *exclusion);

#endif /* DSTRACE_BASE_PMU_EXCLUSION_H */
