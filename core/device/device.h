/* SPDX-License-Identifier: GPL-2.0 */
/* Registering /dev/dstrace. */
#ifndef DSTRACE_DEVICE_DEVICE_H
#define DSTRACE_DEVICE_DEVICE_H

int dstrace_device_init(void);
void dstrace_device_exit(void);

#endif /* DSTRACE_DEVICE_DEVICE_H */
