// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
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

const struct dstrace_kind_info *dstrace_kind_info(enum dstrace_trace_kind kind)
{
	static const struct dstrace_kind_info kinds[] = {
		{ sizeof(*kinds), "bts", "BTS", "branches", "record", false, false },
		{ sizeof(*kinds), "pt", "PT", "bytes of PT", "byte", false, true },
		{ sizeof(*kinds), "pebs", "PEBS", "samples", "record", true, false },
	};

	return kind - 1U < ARRAY_SIZE(kinds) ? &kinds[kind - 1] : NULL;
}

const char *dstrace_trace_kind_name(enum dstrace_trace_kind kind)
{
	const struct dstrace_kind_info *info = dstrace_kind_info(kind);

	return info ? info->name : "unknown";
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
