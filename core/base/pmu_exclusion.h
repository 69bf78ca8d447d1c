/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping perf's users away from a PMU such as intel_bts or intel_pt while dstrace uses its unit.
 */
#ifndef DSTRACE_BASE_PMU_EXCLUSION_H
#define DSTRACE_BASE_PMU_EXCLUSION_H

#include <linux/cpuhotplug.h>
#include <linux/dstrace.h>

struct perf_event;

struct dstrace_pmu_exclusion {
	const char *pmu;

	int type;
	struct perf_event * __percpu *events;	/* NULL unless it is in force */
	enum cpuhp_state state;
	struct hlist_node hotplug;
};

int dstrace_exclude_pmu(struct dstrace_pmu_exclusion *exclusion, struct dstrace_refusal *why);
void dstrace_admit_pmu(struct dstrace_pmu_exclusion *exclusion);

#endif /* DSTRACE_BASE_PMU_EXCLUSION_H */
