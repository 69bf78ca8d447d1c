// SPDX-License-Identifier: GPL-2.0
#include <sys/uio.h>

#include "base/guest.h"
#include "base/switch.h"

static bool would_die_of_fault(void)
{
	uint64_t mask = 0;

	if (!space.may_block_faults)
		return false;
	sys(rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof(mask));
	return mask & (1 << (SIGSEGV - 1) | 1 << (SIGBUS - 1));
}

size_t guest_copy(void *to, const void *from, size_t size)
{
	struct iovec target = { to, size }, source = { (void *)from, size };
	long copied;

	if (!would_die_of_fault())
		return copy_until_fault(to, from, size);
	copied = sys(process_vm_readv, sys(gettid), &target, 1, &source, 1);
	if (copied == -EFAULT)
		return size;
	/* A sandbox may forbid the call. */
	return failed(copied) ? copy_until_fault(to, from, size) : size - copied;
}
