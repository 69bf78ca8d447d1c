/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_DEVICE_DEVICE_H
#define DSTRACE_DEVICE_DEVICE_H

#include <linux/sysfs.h>

int dstrace_device_init(const struct attribute_group **groups);
void dstrace_device_exit(void);

#endif /* DSTRACE_DEVICE_DEVICE_H */
