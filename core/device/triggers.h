/* SPDX-License-Identifier: GPL-2.0 */
/* DSTRACE_IOC_TRIGGERS: starting and stopping a session's tracers at counted places. */
#ifndef DSTRACE_DEVICE_TRIGGERS_H
#define DSTRACE_DEVICE_TRIGGERS_H

#include <linux/dstrace.h>

#include "core/base/task_work.h"

struct dstrace_member;
struct dstrace_session;
struct perf_event;

enum dstrace_phase {
	DSTRACE_BEFORE_START,
	DSTRACE_BEFORE_STOP,
	DSTRACE_AFTER_STOP,
};

/* A member's part. Breakpoint N watches place N of the session's phase. */
struct dstrace_breakpoints {
	/* Under the session's mutex. */
	struct perf_event *events[DSTRACE_MAX_PLACES];
	unsigned long addresses[DSTRACE_AFTER_STOP][DSTRACE_MAX_PLACES];	/* or 0 */

	/* Only the member's task touches these. */
	struct dstrace_task_work work;
	unsigned long due;
};

int dstrace_triggers_set(struct dstrace_session *session, struct dstrace_ioc_triggers *request,
			 struct dstrace_refusal *why);

/*
 * With the session's mutex held, and in this order: before the member has a tracer, once it has
 * one, once the session lists it, and before its tracer goes.
 */
void dstrace_triggers_configure(struct dstrace_member *member);
int dstrace_triggers_join(struct dstrace_member *member, struct dstrace_refusal *why);
void dstrace_triggers_arm(struct dstrace_member *member);
void dstrace_triggers_leave(struct dstrace_member *member);

#endif /* DSTRACE_DEVICE_TRIGGERS_H */
