/* SPDX-License-Identifier: GPL-2.0 */
/* Queueing a page of JIT code for a session's reader. */
#ifndef DSTRACE_DEVICE_CODE_COPY_H
#define DSTRACE_DEVICE_CODE_COPY_H

#include <linux/dstrace.h>

bool dstrace_queue_code(struct dstrace_sink *sink, const struct dstrace_code *original);

#endif /* DSTRACE_DEVICE_CODE_COPY_H */
