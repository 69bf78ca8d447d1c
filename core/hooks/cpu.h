/* SPDX-License-Identifier: GPL-2.0 */
/* Binding a tracer to a CPU, and the hooks for hotplug, sleep, reboot and kdump. */
#ifndef DSTRACE_HOOKS_CPU_H
#define DSTRACE_HOOKS_CPU_H

#include "core/base/probes.h"
#include "core/percpu/tracer.h"

extern const struct dstrace_hook_group dstrace_hotplug_hooks;
extern const struct dstrace_hook_group dstrace_crash_hooks;

/* The RCU list of the tracers of @cpu. */
struct hlist_head *dstrace_cpu_bucket(int cpu);

/* Under tracer_mutex. */
int dstrace_cpu_bind(struct dstrace_tracer *tracer, struct dstrace_refusal *why);
void dstrace_cpu_unbind(struct dstrace_tracer *tracer);

void dstrace_power_init(void);
void dstrace_power_exit(void);
bool dstrace_cpus_may_reset(void);

#endif /* DSTRACE_HOOKS_CPU_H */
