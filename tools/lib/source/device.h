/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Opening /dev/dstrace, and asking it about this machine. */
#ifndef DSTRACE_SOURCE_DEVICE_H
#define DSTRACE_SOURCE_DEVICE_H

#include <linux/dstrace.h>

#include <dstrace/base.h>

#define DEVICE "/dev/dstrace"

/* Returns a new descriptor of /dev/dstrace. */
int device_open(struct dstrace_error *error);

int device_info(int device, enum dstrace_unit unit, struct dstrace_ioc_info *info,
		struct dstrace_error *error);

/* The same, on a descriptor of its own. */
int device_query(enum dstrace_unit unit, struct dstrace_ioc_info *info,
		 struct dstrace_error *error);

#endif
