/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the addresses of ranges that are given as offsets in a file. */
#ifndef DSTRACE_HOOKS_RANGES_H
#define DSTRACE_HOOKS_RANGES_H

#include "core/percpu/tracer.h"

struct mm_struct;
struct vm_area_struct;

int dstrace_range_set_file(struct dstrace_range *range, int fd, struct dstrace_refusal *why);
unsigned long dstrace_range_search(const struct dstrace_range *range, struct mm_struct *mm);

void dstrace_ranges_find(struct dstrace_tracer *tracer);
void dstrace_ranges_mapped(const struct vm_area_struct *vma);
void dstrace_ranges_forget(struct dstrace_tracer *tracer);

#endif /* DSTRACE_HOOKS_RANGES_H */
