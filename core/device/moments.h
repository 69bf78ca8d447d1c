/* SPDX-License-Identifier: GPL-2.0 */
/* DSTRACE_F_MOMENTS and DSTRACE_IOC_LOOK. */
#ifndef DSTRACE_DEVICE_MOMENTS_H
#define DSTRACE_DEVICE_MOMENTS_H

#include "core/device/rings.h"

extern const struct dstrace_moment_ops dstrace_moment_ops;

int dstrace_look(struct dstrace_rings *rings, struct dstrace_ioc_look *look);

#endif /* DSTRACE_DEVICE_MOMENTS_H */
