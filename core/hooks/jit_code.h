/* SPDX-License-Identifier: GPL-2.0 */
/* Saving code that no file holds, such as a JIT's. */
#ifndef DSTRACE_HOOKS_JIT_CODE_H
#define DSTRACE_HOOKS_JIT_CODE_H

#include "core/base/probes.h"

struct vm_area_struct;

extern const struct dstrace_hook_group dstrace_munmap_hooks;
extern const struct dstrace_hook_group dstrace_mm_release_hooks;

bool dstrace_is_fixed_code(struct vm_area_struct *vma);
void dstrace_save_code(unsigned long start, unsigned long end);
void dstrace_save_code_at_exit(void);

#endif /* DSTRACE_HOOKS_JIT_CODE_H */
