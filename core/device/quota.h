/* SPDX-License-Identifier: GPL-2.0 */
/* Charging rings to the user's RLIMIT_MEMLOCK. */
#ifndef DSTRACE_DEVICE_QUOTA_H
#define DSTRACE_DEVICE_QUOTA_H

#include <linux/cred.h>
#include <linux/dstrace.h>

/* Whose locked memory rings are, and how much of it there may be. */
struct dstrace_quota {
	const struct cred *cred;	/* NULL if there is no limit */
	unsigned long limit;		/* in pages */
};

void dstrace_quota_of_current(struct dstrace_quota *quota);
size_t dstrace_quota_left(const struct dstrace_quota *quota);
int dstrace_quota_charge(const struct dstrace_quota *quota, size_t size,
			 struct dstrace_refusal *why);
void dstrace_quota_uncharge(const struct dstrace_quota *quota, size_t size);

#endif /* DSTRACE_DEVICE_QUOTA_H */
