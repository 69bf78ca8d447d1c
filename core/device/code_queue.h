/* SPDX-License-Identifier: GPL-2.0 */
/* The queue of saved pages of JIT code that DSTRACE_IOC_CODE reads. */
#ifndef DSTRACE_DEVICE_CODE_QUEUE_H
#define DSTRACE_DEVICE_CODE_QUEUE_H

#include "core/device/session.h"

struct dstrace_code_entry {
	struct list_head node;		/* queued, or free */
	struct dstrace_task_work work;
	struct dstrace_session *session;
	struct page *page;		/* NULL once it is read or dropped */
	struct dstrace_quota quota;
	unsigned long address;
	u64 time;
	s32 pid, tid;
	refcount_t users;		/* the queue and the task work */
};

struct dstrace_code_queue {
	struct mutex page_mutex;	/* for the page of each entry */
	struct list_head queued;	/* these three are under the session's queue_lock */
	struct list_head free;
	size_t untouched;		/* so many entries are in neither list yet */
	struct dstrace_code_entry entries[];
};

int dstrace_make_code_queue(struct dstrace_session *session, const struct dstrace_quota *quota);
void dstrace_free_code_queue(struct dstrace_session *session);
int dstrace_dequeue_code(struct dstrace_session *session, struct dstrace_ioc_code *request);

struct dstrace_code_entry *dstrace_code_entry_get(struct dstrace_session *session);
void dstrace_code_entry_free(struct dstrace_session *session, struct dstrace_code_entry *code);
void dstrace_code_entry_put(struct dstrace_code_entry *code);

#endif /* DSTRACE_DEVICE_CODE_QUEUE_H */
