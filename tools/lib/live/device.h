/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
#ifndef DSTRACE_LIVE_DEVICE_H
#define DSTRACE_LIVE_DEVICE_H

#include "live/source.h"

#define DEVICE "/dev/dstrace"

/* Returns a new descriptor of /dev/dstrace. */
int device_open(struct dstrace_error *error);

int device_info(int device, enum dstrace_unit unit, struct dstrace_ioc_info *info,
		struct dstrace_error *error);

/* Safe between fork() and exec(). A failure leaves its reason in @why. */
int device_attach(int device, struct dstrace_ioc_attach request, char why[DSTRACE_TEXT_SIZE]);

/* DSTRACE_IOC_START or DSTRACE_IOC_STOP, for every tracer. */
int device_control(int device, unsigned long command, struct dstrace_error *error);

/* device_source.c. The source's descriptor is the device's. */
int device_source_open(struct source *source, struct dstrace_error *error);

#endif
