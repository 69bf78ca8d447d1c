/* SPDX-License-Identifier: GPL-2.0 */
/* What interrupt.c and resident.c ask of each other. All of it is about this CPU. */
#ifndef DSTRACE_PERCPU_INTERRUPT_H
#define DSTRACE_PERCPU_INTERRUPT_H

#include <linux/types.h>

struct dstrace_tracer;

/* interrupt.c */
void dstrace_unmask_pmi(void);
void dstrace_expect_pmi(void);
void dstrace_queue_cpu_work(void);
void dstrace_cpu_add(struct dstrace_tracer *tracer);

/* resident.c */
void dstrace_start_or_block(struct dstrace_tracer *tracer);
bool dstrace_notify_if_due_here(struct dstrace_tracer *tracer);

#endif /* DSTRACE_PERCPU_INTERRUPT_H */
