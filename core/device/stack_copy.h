/* SPDX-License-Identifier: GPL-2.0 */
/* Copying the user stack of the current task into its tracer's log. */
#ifndef DSTRACE_DEVICE_STACK_COPY_H
#define DSTRACE_DEVICE_STACK_COPY_H

#include "core/device/rings.h"

bool dstrace_may_show(const struct dstrace_rings *rings, struct task_struct *task,
		      struct mm_struct *mm);
unsigned long dstrace_stack_top(const struct dstrace_moments *moments, struct task_struct *task,
				struct mm_struct *mm);
bool dstrace_log_in_task(struct dstrace_rings *rings, struct dstrace_log_header *record);

/* Each returns whether it has logged any of it. */
bool dstrace_copy_stack(struct dstrace_rings *rings, enum dstrace_occasion occasion);
bool dstrace_copy_stack_atomic(struct dstrace_rings *rings, enum dstrace_occasion occasion);

#endif /* DSTRACE_DEVICE_STACK_COPY_H */
