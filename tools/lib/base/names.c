// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The library's version, and the names of the reasons for a switch. */
#include <dstrace/base.h>

#include "base/array.h"

static const char *name_in(const char *const *names, size_t count, unsigned int value)
{
	return value < count && names[value] ? names[value] : "unknown";
}

const char *dstrace_version(void)
{
	return DSTRACE_VERSION;
}

const char *dstrace_sched_name(enum dstrace_sched reason)
{
	static const char *const names[] = {
		[DSTRACE_SCHED_OUT_BLOCKED] = "blocked",
		[DSTRACE_SCHED_OUT_PREEMPTED] = "preempted",
		[DSTRACE_SCHED_OUT_PAGE_FAULT] = "page-fault",
		[DSTRACE_SCHED_OUT_PAUSED] = "paused",
		[DSTRACE_SCHED_OUT_EXITED] = "exited",
		[DSTRACE_SCHED_IN_WOKEN] = "woken",
		[DSTRACE_SCHED_IN_RESUMED] = "resumed",
		[DSTRACE_SCHED_IN_NEW] = "new",
		[DSTRACE_SCHED_IN_SCHEDULED] = "scheduled",
	};

	return name_in(names, ARRAY_SIZE(names), reason);
}
