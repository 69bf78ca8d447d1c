/* SPDX-License-Identifier: GPL-2.0 */
/* The queue of records about code that DSTRACE_IOC_CODE reads. */
#ifndef DSTRACE_DEVICE_CODE_QUEUE_H
#define DSTRACE_DEVICE_CODE_QUEUE_H

#include "core/device/session.h"

int dstrace_make_code_queue(struct dstrace_session *session, const struct dstrace_quota *quota);
void dstrace_free_code_queue(struct dstrace_session *session);

bool dstrace_queue_code(void *session, const struct dstrace_code *code);
int dstrace_dequeue_code(struct dstrace_session *session, struct dstrace_ioc_code *request);

#endif /* DSTRACE_DEVICE_CODE_QUEUE_H */
