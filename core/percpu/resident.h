/* SPDX-License-Identifier: GPL-2.0 */
/* A tracer's arrival on a CPU and its departure. */
#ifndef DSTRACE_PERCPU_RESIDENT_H
#define DSTRACE_PERCPU_RESIDENT_H

#include "core/percpu/interrupt.h"
#include "core/percpu/unit.h"

void dstrace_resident_init(struct dstrace_tracer *tracer);
void dstrace_resident_destroy(struct dstrace_tracer *tracer);

/* Under dstrace_cpu_lock(), or in a dstrace_change_t. */
bool dstrace_arrive(struct dstrace_tracer *tracer);
void dstrace_depart(struct dstrace_tracer *tracer);
void dstrace_unit_start(struct dstrace_tracer *tracer);
void dstrace_end(struct dstrace_tracer *tracer, enum dstrace_end_reason reason);

#endif /* DSTRACE_PERCPU_RESIDENT_H */
