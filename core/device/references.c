// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "core/device/code_queue.h"
#include "core/device/file_queue.h"
#include "core/device/references.h"
#include "core/device/session.h"

static void free_session(struct kref *kref)
{
	struct dstrace_session *session = container_of(kref, struct dstrace_session, kref);

	dstrace_free_code_queue(session);
	dstrace_file_queue_close(session->files);
	kfree(session->triggers);
	xa_destroy(&session->members);
	put_pid_ns(session->pid_ns);
	put_pid(session->opener);
	kfree(session);
}

void dstrace_session_put(struct dstrace_session *session)
{
	kref_put(&session->kref, free_session);
}

static void free_member(struct kref *kref)
{
	struct dstrace_member *member = container_of(kref, struct dstrace_member, kref);

	kfree(member->spare);
	kfree(member);
}

void dstrace_member_put(struct dstrace_member *member)
{
	kref_put(&member->kref, free_member);
}
