/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_HOOKS_PAUSE_H
#define DSTRACE_HOOKS_PAUSE_H

#include <linux/dstrace.h>
#include <linux/wait.h>

void dstrace_pause(wait_queue_head_t *queue, bool (*is_over)(void *argument), void *argument);
void dstrace_pause_again(void);

int dstrace_pause_hook_get(struct dstrace_refusal *why);
void dstrace_pause_hook_put(void);

#endif /* DSTRACE_HOOKS_PAUSE_H */
