/* SPDX-License-Identifier: GPL-2.0 */
/* Logging the mappings that traced tasks make. */
#ifndef DSTRACE_HOOKS_MAPPINGS_H
#define DSTRACE_HOOKS_MAPPINGS_H

#include "core/base/probes.h"

extern const struct dstrace_hook_group dstrace_mmap_hooks;

void dstrace_log_postponed_mappings(void);

#endif /* DSTRACE_HOOKS_MAPPINGS_H */
