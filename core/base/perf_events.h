/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for the perf events that dstrace creates. */
#ifndef DSTRACE_BASE_PERF_EVENTS_H
#define DSTRACE_BASE_PERF_EVENTS_H

#include <linux/types.h>

struct perf_event;
struct pmu;
struct task_struct;

struct perf_event *dstrace_create_disabled_on(u32 type, u64 config, int cpu,
					      struct task_struct *task);
struct perf_event *dstrace_create_disabled_event(u32 type, u64 config);
struct perf_event *dstrace_create_dummy_event(struct task_struct *task);

int dstrace_find_pmu_type(const char *name);
void dstrace_ignore_pmu(const struct pmu *pmu);

#endif /* DSTRACE_BASE_PERF_EVENTS_H */
