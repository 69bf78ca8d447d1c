/* SPDX-License-Identifier: GPL-2.0 */
/* Each CPU's list of resident tracers, its lock, and the NMI handlers that drain them. */
#ifndef DSTRACE_PERCPU_INTERRUPT_H
#define DSTRACE_PERCPU_INTERRUPT_H

#include "core/base/probes.h"
#include "core/percpu/tracer.h"

extern const struct dstrace_hook_group dstrace_nmi_hooks;

void dstrace_interrupt_init(void);

/* With interrupts off. Between the first two, only the caller touches this CPU's tracers. */
struct list_head *dstrace_cpu_lock(void);
void dstrace_cpu_unlock(void);
bool dstrace_cpu_is_locked(void);
void dstrace_cpu_add(struct dstrace_tracer *tracer);
void dstrace_cpu_abandon(void);

bool dstrace_cpu_is_traced(void);
unsigned int dstrace_nmis_here(void);
void dstrace_queue_cpu_work(void);

#endif /* DSTRACE_PERCPU_INTERRUPT_H */
