/* SPDX-License-Identifier: GPL-2.0 */
/* New tasks that a session is about to follow. */
#ifndef DSTRACE_DEVICE_NEW_TASK_H
#define DSTRACE_DEVICE_NEW_TASK_H

#include "core/device/session.h"

#define DSTRACE_ANY_PARENT	0

/* A thread or child of a followed task, from its fork until it has its rings. */
struct dstrace_new_task {
	struct dstrace_task_work work;
	struct dstrace_session *session;
	struct dstrace_attach_args args;
	struct list_head node;		/* among the session's, until it has its rings */
	u64 parent;			/* the serial number of that member */
	bool start;
	bool cancelled;
};

bool dstrace_alloc_spare(struct dstrace_member *member);
void dstrace_update_new_tasks(struct dstrace_session *session, u64 parent, unsigned int command);
bool dstrace_is_new_task(struct dstrace_session *session, const struct task_struct *task);

#endif /* DSTRACE_DEVICE_NEW_TASK_H */
