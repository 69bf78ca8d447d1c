/* SPDX-License-Identifier: GPL-2.0 */
/* Making tracers, for core/request.c, and the handle's part of loading and unloading. */
#ifndef DSTRACE_HANDLE_LIFECYCLE_H
#define DSTRACE_HANDLE_LIFECYCLE_H

#include "core/base/backend.h"

void dstrace_tracers_init(void);
void dstrace_tracers_exit(void);

/* For core/request.c. Front ends call what include/linux/dstrace.h declares. */
bool dstrace_can_test(const struct dstrace_backend *backend);
int dstrace_check_available(const struct dstrace_backend *backend, bool for_task,
			    struct dstrace_refusal *why);
struct dstrace_tracer *dstrace_create_tracer(const struct dstrace_config *config,
					     struct dstrace_sink *sink,
					     struct dstrace_refusal *why);

#endif /* DSTRACE_HANDLE_LIFECYCLE_H */
