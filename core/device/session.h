/* SPDX-License-Identifier: GPL-2.0 */
/* A session: the state of one open descriptor of /dev/dstrace. */
#ifndef DSTRACE_DEVICE_SESSION_H
#define DSTRACE_DEVICE_SESSION_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/xarray.h>

#include "core/device/attach_args.h"
#include "core/device/triggers.h"

/* One tracer of a session, with its rings. */
struct dstrace_member {
	struct kref kref;
	struct dstrace_attach_args args;
	struct dstrace_rings *rings;	/* whose owner is this member */
	struct dstrace_tracer *tracer;
	u64 serial;
	s32 tid;			/* kept here, since a reaped task has none */
	struct dstrace_breakpoints breakpoints;

	/* For following; once the tracer is bound, only its task touches these. */
	struct dstrace_new_task *spare;
	struct dstrace_task_work refill;
	bool refilling;
};

struct dstrace_session {
	struct kref kref;
	struct pid *opener;
	struct pid_namespace *pid_ns;
	wait_queue_head_t reader;
	wait_queue_head_t memory;	/* new tasks wait here for a release */
	atomic_t missed;
	struct dstrace_file_queue *files;	/* set once, under the mutex */
	struct dstrace_triggers *triggers;	/* likewise, before the first member; or NULL */

	raw_spinlock_t queue_lock;	/* for these three; taken with interrupts off */
	struct list_head new_tasks;
	struct dstrace_code_queue *code;
	unsigned int code_records;

	struct mutex mutex;		/* guards the rest; never under mmap_lock */
	struct xarray members;		/* read under its own lock, or the mutex */
	u32 next_id;
	unsigned int count;
	unsigned long releases;
	u64 serials;
	struct dstrace_refusal missed_reason;
};

struct dstrace_session *dstrace_session_open(void);
void dstrace_session_close(struct dstrace_session *session);

bool dstrace_session_may_pause(const struct dstrace_session *session,
			       const struct dstrace_attach_args *args);
int dstrace_session_add(struct dstrace_session *session, const struct dstrace_attach_args *args,
			const struct dstrace_rings_spec *spec, bool start,
			struct dstrace_refusal *why);
void dstrace_session_next(struct dstrace_session *session, struct dstrace_ioc_next *next);
int dstrace_session_status(struct dstrace_session *session, struct dstrace_ioc_status *status);
int dstrace_session_look(struct dstrace_session *session, struct dstrace_ioc_look *look);
int dstrace_session_control(struct dstrace_session *session, unsigned int command,
			    unsigned long id);
struct dstrace_rings *dstrace_session_get_rings(struct dstrace_session *session, unsigned long id);
bool dstrace_session_readable(struct dstrace_session *session);
bool dstrace_session_has_ended_member(struct dstrace_session *session);

#endif /* DSTRACE_DEVICE_SESSION_H */
