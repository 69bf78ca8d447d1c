/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of DSTRACE_IOC_ATTACH, checked and in the kernel's own types. */
#ifndef DSTRACE_DEVICE_ATTACH_ARGS_H
#define DSTRACE_DEVICE_ATTACH_ARGS_H

#include "core/device/rings.h"

struct dstrace_session;

/* What one attach asked for. The tasks that are followed from it inherit it. */
struct dstrace_attach_args {
	struct dstrace_config config;
	struct dstrace_rings_spec spec;
	size_t min_data_size;
	/* If set, checks permission just before the binding, while the task cannot exec. */
	int (*still_allowed)(const struct dstrace_attach_args *args, struct dstrace_refusal *why);
};

int dstrace_parse_attach(struct dstrace_session *session, const struct dstrace_ioc_attach *request,
			 struct dstrace_attach_args *args, struct dstrace_refusal *why);

#endif /* DSTRACE_DEVICE_ATTACH_ARGS_H */
