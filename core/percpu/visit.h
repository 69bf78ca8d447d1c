/* SPDX-License-Identifier: GPL-2.0 */
/* Calling a function for the tracers that reside on this CPU. */
#ifndef DSTRACE_PERCPU_VISIT_H
#define DSTRACE_PERCPU_VISIT_H

#include "core/percpu/tracer.h"

typedef bool dstrace_filter_t(const struct dstrace_tracer *tracer, void *argument);

void dstrace_visit_residents(dstrace_change_t *visit, void *argument);
bool dstrace_any_resident(dstrace_filter_t *filter, void *argument);
void dstrace_update_residents(dstrace_filter_t *filter, dstrace_change_t *change, void *argument);
void dstrace_mark_threads(bool this_one_too);
void dstrace_mark_address_space(struct mm_struct *mm);
void dstrace_mark_cpus(bool decoders_only);

/* These also work in an NMI. */
void dstrace_yield(enum dstrace_unit unit);
bool dstrace_drain_here(enum dstrace_unit unit);

#endif /* DSTRACE_PERCPU_VISIT_H */
