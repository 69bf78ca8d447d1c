/* SPDX-License-Identifier: GPL-2.0 */
/* Watching the code that no file holds, such as a JIT's, in each process that is traced. */
#ifndef DSTRACE_HOOKS_JIT_CODE_H
#define DSTRACE_HOOKS_JIT_CODE_H

#include "core/base/probes.h"

extern const struct dstrace_hook_group dstrace_new_process_hooks;
extern const struct dstrace_hook_group dstrace_mm_release_hooks;

/* These may sleep, and do nothing for a tracer without config.user_code. */
void dstrace_watch_code(struct dstrace_tracer *tracer);
void dstrace_unwatch_code(struct dstrace_tracer *tracer);

#endif /* DSTRACE_HOOKS_JIT_CODE_H */
