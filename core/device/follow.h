/* SPDX-License-Identifier: GPL-2.0 */
/* Tracing the new threads and children of a traced task. */
#ifndef DSTRACE_DEVICE_FOLLOW_H
#define DSTRACE_DEVICE_FOLLOW_H

#include <linux/dstrace.h>

void dstrace_follow(struct dstrace_sink *sink, struct task_struct *child);

#endif /* DSTRACE_DEVICE_FOLLOW_H */
