// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <linux/capability.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/lockable.h"

uint64_t lockable_memory(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
	struct rlimit limit;

	syscall(SYS_capget, &header, sets);
	if ((sets[0].effective & CAP_TO_MASK(CAP_IPC_LOCK)) || getrlimit(RLIMIT_MEMLOCK, &limit))
		return MOST_LOCKED;
	return MIN(limit.rlim_cur, MOST_LOCKED);
}
