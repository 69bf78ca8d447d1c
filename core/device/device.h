/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_DEVICE_DEVICE_H
#define DSTRACE_DEVICE_DEVICE_H

#include <linux/sysfs.h>

/* The outcome of ds_selftest. */
struct dstrace_report {
	char *ktap;		/* for kvfree() */
	unsigned int passed;
	unsigned int failed;
	unsigned int skipped;
};

int dstrace_device_init(int (*selftest)(struct dstrace_report *report),
			const struct attribute_group **groups);
void dstrace_device_exit(void);

#endif /* DSTRACE_DEVICE_DEVICE_H */
