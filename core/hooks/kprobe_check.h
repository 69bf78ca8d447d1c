/* SPDX-License-Identifier: GPL-2.0 */
/* Testing whether kprobes fire. */
#ifndef DSTRACE_HOOKS_KPROBE_CHECK_H
#define DSTRACE_HOOKS_KPROBE_CHECK_H

#include "core/base/probes.h"

extern const struct dstrace_hook_group dstrace_kprobe_check_hooks;

bool dstrace_kprobes_are_armed(void);

#endif /* DSTRACE_HOOKS_KPROBE_CHECK_H */
