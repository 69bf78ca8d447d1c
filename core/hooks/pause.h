/* SPDX-License-Identifier: GPL-2.0 */
/* Pausing a task until its reader has made room in its rings. */
#ifndef DSTRACE_HOOKS_PAUSE_H
#define DSTRACE_HOOKS_PAUSE_H

#include <linux/wait.h>

#include "core/base/probes.h"

extern const struct dstrace_hook_group dstrace_pause_hooks;

void dstrace_pause(wait_queue_head_t *queue, bool (*is_over)(void *argument), void *argument);
void dstrace_pause_again(void);

#endif /* DSTRACE_HOOKS_PAUSE_H */
