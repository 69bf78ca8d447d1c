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

const char *dstrace_trace_kind_name(enum dstrace_trace_kind kind)
{
	static const char *const names[] = {
		[DSTRACE_TRACE_BTS] = "bts",
		[DSTRACE_TRACE_PT] = "pt",
		[DSTRACE_TRACE_PEBS] = "pebs",
	};

	return name_in(names, ARRAY_SIZE(names), kind);
}

const char *dstrace_loss_name(enum dstrace_loss reason)
{
	static const char *const names[] = {
		[DSTRACE_LOSS_OVERFLOW] = "overflow",
		[DSTRACE_LOSS_RING_FULL] = "ring-full",
		[DSTRACE_LOSS_BUSY] = "busy",
		[DSTRACE_LOSS_OFFLINE] = "offline",
		[DSTRACE_LOSS_LOG_FULL] = "log-full",
		[DSTRACE_LOSS_PRIVILEGED] = "privileged",
		[DSTRACE_LOSS_UNTRACED] = "untraced",
		[DSTRACE_LOSS_SWITCHES] = "switches",
		[DSTRACE_LOSS_STOPPED] = "stopped",
		[DSTRACE_LOSS_ERROR] = "error",
		[DSTRACE_LOSS_NO_CODE] = "no-code",
		[DSTRACE_LOSS_BAD_PACKET] = "bad-packet",
		[DSTRACE_LOSS_MISMATCH] = "mismatch",
		[DSTRACE_LOSS_THROTTLED] = "throttled",
		[DSTRACE_LOSS_MULTIPLEXED] = "multiplexed",
		[DSTRACE_LOSS_GUEST] = "guest",
		[DSTRACE_LOSS_REMAPPED] = "remapped",
		[DSTRACE_LOSS_WRONG_SOURCE] = "wrong-source",
	};

	return name_in(names, ARRAY_SIZE(names), reason);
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
