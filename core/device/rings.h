/* SPDX-License-Identifier: GPL-2.0 */
/* The data ring and log ring of one tracer of /dev/dstrace. */
#ifndef DSTRACE_DEVICE_RINGS_H
#define DSTRACE_DEVICE_RINGS_H

#include <linux/dstrace.h>
#include <linux/kref.h>
#include <linux/wait.h>

#include "core/base/backend.h"
#include "core/base/ring.h"
#include "core/base/task_work.h"
#include "core/device/quota.h"

#define DSTRACE_NR_GAP_REASONS	(DSTRACE_GAP_STARTED + 1)

struct vm_area_struct;

struct dstrace_rings_spec {
	const struct dstrace_backend *backend;
	unsigned int chunk_order;	/* the largest wanted, if the unit writes in place */
	size_t data_size;
	size_t log_size;
	size_t watermark;		/* 0: half the data ring */
	bool overwrite_data;
	bool overwrite_log;
	int signal;			/* for the task, at the watermark */
	struct task_struct *pause;	/* the task, if it waits for its reader */
	wait_queue_head_t *reader;	/* must outlive the tracer */
	struct dstrace_quota quota;
	bool sees_undumpable;		/* the reader may have such a task's moments too */
};

/* Only the task itself touches these, but for the first three. */
struct dstrace_moments {
	atomic_t look_due;
	atomic_t queued;		/* @work is */
	bool working;
	struct dstrace_task_work work;

	int raised;			/* the signal that @work is to prepare for, or 0 */
	bool raised_by_fault;
	unsigned long raised_address;
	int prepared;			/* the signal that it has prepared for, or 0 */
	unsigned long prepared_sp;
	u32 prepared_flags;		/* DSTRACE_MOMENT_F_* */

	u64 faults;
	unsigned int handled_looks;
	unsigned long alternate;	/* the stack that a signal last switched to, */
	unsigned long alternate_size;
	unsigned long interrupted;	/* and the stack pointer before that */
};

struct dstrace_rings {
	struct dstrace_sink sink;
	struct dstrace_rings_spec spec;
	struct kref kref;
	void *owner;

	struct dstrace_control_page *control;	/* the log follows it */
	struct page **pages;			/* of the data ring */
	size_t watermark;
	size_t pause_room;
	struct dstrace_ring data;
	struct dstrace_ring log;

	u64 dated;				/* the position in the newest log record */

	/* Losses that the log has had no room for. */
	unsigned long unlogged;
	unsigned long uncounted;
	u64 lost[DSTRACE_NR_GAP_REASONS];

	/* The heads when the reader was last woken. */
	__aligned_u64 data_due;
	__aligned_u64 log_due;
	__aligned_u64 signalled_tail;
	spinlock_t signal_lock;		/* for a change of that, and the signal with it */
	bool ended;

	atomic_t work_pending;
	bool waiting;
	struct dstrace_task_work work;
	wait_queue_head_t room;

	struct dstrace_moments moments;
};

struct dstrace_rings *dstrace_rings_create(const struct dstrace_rings_spec *spec,
					   struct dstrace_refusal *why);
void dstrace_rings_put(struct dstrace_rings *rings);
int dstrace_rings_mmap(struct dstrace_rings *rings, unsigned int region,
		       struct vm_area_struct *vma);

#endif /* DSTRACE_DEVICE_RINGS_H */
