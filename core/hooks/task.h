/* SPDX-License-Identifier: GPL-2.0 */
/* Binding a tracer to a task, and the hook that follows the task from CPU to CPU. */
#ifndef DSTRACE_HOOKS_TASK_H
#define DSTRACE_HOOKS_TASK_H

#include "core/base/probes.h"
#include "core/percpu/tracer.h"

extern const struct dstrace_hook_group dstrace_switch_hooks;

/* An RCU list that has the tracers of @task, and perhaps of other tasks. */
struct hlist_head *dstrace_task_bucket(const struct task_struct *task);

/* Each of those lists, by a number of so many bits. */
#define DSTRACE_TASK_HASH_BITS	10
struct hlist_head *dstrace_task_bucket_at(unsigned int index);

/* Under tracer_mutex. */
int dstrace_task_bind(struct dstrace_tracer *tracer, struct dstrace_refusal *why);
void dstrace_task_unbind(struct dstrace_tracer *tracer);

#endif /* DSTRACE_HOOKS_TASK_H */
