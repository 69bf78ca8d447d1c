/* SPDX-License-Identifier: GPL-2.0 */
/* The hooks that see code about to change. */
#ifndef DSTRACE_HOOKS_CODE_WRITES_H
#define DSTRACE_HOOKS_CODE_WRITES_H

#include "core/base/probes.h"

struct vm_area_struct;

extern const struct dstrace_hook_group dstrace_code_write_hooks;
extern const struct mmu_notifier_ops dstrace_code_notifier_ops;

void dstrace_code_mapped(struct vm_area_struct *vma);

#endif /* DSTRACE_HOOKS_CODE_WRITES_H */
