/* SPDX-License-Identifier: GPL-2.0 */
/* Telling readers of the kernel's code that is patched or loaded during their traces. */
#ifndef DSTRACE_HOOKS_KERNEL_TEXT_H
#define DSTRACE_HOOKS_KERNEL_TEXT_H

#include "core/base/probes.h"

extern const struct dstrace_hook_group dstrace_kernel_text_hooks;

/* These do nothing for a tracer without config.kernel_code. */
void dstrace_watch_kernel(struct dstrace_tracer *tracer);
void dstrace_unwatch_kernel(struct dstrace_tracer *tracer);

#endif /* DSTRACE_HOOKS_KERNEL_TEXT_H */
