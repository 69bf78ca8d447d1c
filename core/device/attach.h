/* SPDX-License-Identifier: GPL-2.0 */
/* DSTRACE_IOC_ATTACH, and the permission to trace. */
#ifndef DSTRACE_DEVICE_ATTACH_H
#define DSTRACE_DEVICE_ATTACH_H

#include "core/device/session.h"

int dstrace_may_trace_system(const char *what, struct dstrace_refusal *why);
int dstrace_attach(struct dstrace_session *session, const struct dstrace_ioc_attach *request,
		   struct dstrace_refusal *why);

#endif /* DSTRACE_DEVICE_ATTACH_H */
