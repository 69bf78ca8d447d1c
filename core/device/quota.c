// SPDX-License-Identifier: GPL-2.0
/*
 * Charges rings to RLIMIT_MEMLOCK. The count is kept per user, as for perf and io_uring: one kept
 * per process could be shed by passing the descriptor on and exiting.
 */
#include <linux/capability.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>
#include <linux/sizes.h>

#include "core/device/quota.h"

/* Takes no reference: a quota that is kept needs get_cred(). */
void dstrace_quota_of_current(struct dstrace_quota *quota)
{
	unsigned long limit = rlimit(RLIMIT_MEMLOCK);

	quota->cred = limit == RLIM_INFINITY || capable(CAP_IPC_LOCK) ? NULL : current_cred();
	quota->limit = limit >> PAGE_SHIFT;
}

size_t dstrace_quota_left(const struct dstrace_quota *quota)
{
	unsigned long used;

	if (!quota->cred)
		return SIZE_MAX;
	used = atomic_long_read(&quota->cred->user->locked_vm);
	return (quota->limit - min(used, quota->limit)) << PAGE_SHIFT;
}

int dstrace_quota_charge(const struct dstrace_quota *quota, size_t size,
			 struct dstrace_refusal *why)
{
	unsigned long pages = size >> PAGE_SHIFT;
	long used;

	if (!quota->cred)
		return 0;
	used = atomic_long_read(&quota->cred->user->locked_vm);
	do {
		if (used + pages > quota->limit)
			return dstrace_refuse(why, -EDQUOT,
					      "cannot lock %zu KiB of trace buffers: your locked-memory limit is %lu KiB, with %lu KiB in use; ask for smaller buffers, or raise it with 'ulimit -l'",
					      size / SZ_1K, quota->limit * (PAGE_SIZE / SZ_1K),
					      used * (PAGE_SIZE / SZ_1K));
	} while (!atomic_long_try_cmpxchg(&quota->cred->user->locked_vm, &used, used + pages));
	get_cred(quota->cred);
	return 0;
}

void dstrace_quota_uncharge(const struct dstrace_quota *quota, size_t size)
{
	if (!quota->cred)
		return;
	atomic_long_sub(size >> PAGE_SHIFT, &quota->cred->user->locked_vm);
	put_cred(quota->cred);
}
