// SPDX-License-Identifier: GPL-2.0
/*
 * The tracers of one open descriptor.
 *
 * A member is a tracer and its rings. It is added by an attach or for a new
 * task, announced to the reader once, and stays, also after its task has gone,
 * until the reader releases it or closes the descriptor. A new task that is
 * still to be followed holds a reference, so the session can outlive the close.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "core/base/word.h"
#include "core/device/code_queue.h"
#include "core/device/file_queue.h"
#include "core/device/moments.h"
#include "core/device/new_task.h"
#include "core/device/references.h"
#include "core/device/ring_sink.h"
#include "core/device/session.h"
#include "core/hooks/kprobe_check.h"
#include "core/percpu/log.h"

#define UNANNOUNCED	XA_MARK_1

/* So that every mmap offset fits a 32-bit off_t. */
#define ID_LIMIT	XA_LIMIT(1, (INT_MAX >> (PAGE_SHIFT + DSTRACE_REGION_BITS)))

struct dstrace_session *dstrace_session_open(void)
{
	struct dstrace_session *session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);

	if (!session)
		return NULL;
	kref_init(&session->kref);
	session->opener = get_task_pid(current, PIDTYPE_TGID);
	session->pid_ns = get_pid_ns(task_active_pid_ns(current));
	init_waitqueue_head(&session->reader);
	init_waitqueue_head(&session->memory);
	raw_spin_lock_init(&session->queue_lock);
	INIT_LIST_HEAD(&session->new_tasks);
	mutex_init(&session->mutex);
	xa_init_flags(&session->members, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	return session;
}

static void release_member(struct dstrace_member *member)
{
	dstrace_triggers_leave(member);
	if (!IS_ERR(member->tracer))
		dstrace_release(member->tracer);
	put_pid(member->args.config.ptracer);
	if (member->args.config.only_mm)
		mmdrop(member->args.config.only_mm);
	dstrace_rings_put(member->rings);
	dstrace_member_put(member);
}

/*
 * The exec probe runs under exec_update_lock too. So an exec either comes before the check of
 * permission, or finds the tracer bound and can end it.
 */
static struct dstrace_tracer *request_tracer(const struct dstrace_attach_args *args,
					     struct dstrace_sink *sink, struct dstrace_refusal *why)
{
	struct task_struct *task = args->config.task;
	struct dstrace_tracer *tracer;
	int err;

	if (!task)
		return dstrace_request(&args->config, sink, why);
	if (down_read_killable(&task->signal->exec_update_lock))
		return ERR_PTR(dstrace_refuse(why, -EINTR, "the caller was killed"));
	err = args->still_allowed ? args->still_allowed(args, why) : 0;
	tracer = err ? ERR_PTR(err) : dstrace_request(&args->config, sink, why);
	up_read(&task->signal->exec_update_lock);
	return tracer;
}

static struct dstrace_member *create_member(const struct dstrace_attach_args *args,
					    const struct dstrace_rings_spec *spec, u64 serial,
					    struct dstrace_refusal *why)
{
	struct dstrace_rings *rings = dstrace_rings_create(spec, why);
	struct task_struct *task = args->config.task;
	struct dstrace_member *member;
	struct dstrace_tracer *tracer;

	if (IS_ERR(rings))
		return ERR_CAST(rings);
	dstrace_rings_init_sink(rings);
	member = kzalloc(sizeof(*member), GFP_KERNEL_ACCOUNT);
	if (!member || (args->config.forked && !dstrace_alloc_spare(member))) {
		kfree(member);
		dstrace_rings_put(rings);
		return ERR_PTR(dstrace_refuse(why, -ENOMEM, "the kernel is out of memory"));
	}
	kref_init(&member->kref);
	member->args = *args;
	member->serial = serial;
	member->rings = rings;
	rings->owner = member;
	get_pid(args->config.ptracer);
	if (args->config.only_mm)
		mmgrab(args->config.only_mm);

	dstrace_triggers_configure(member);
	tracer = request_tracer(&member->args, &rings->sink, why);
	member->tracer = tracer;
	if (IS_ERR(tracer)) {
		release_member(member);
		return ERR_CAST(tracer);
	}
	member->tid = task ? dstrace_log_id(tracer, task, PIDTYPE_PID) : -1;
	return member;
}

/* The opener's process is never paused: it is the reader, and would wait for itself. */
bool dstrace_session_may_pause(const struct dstrace_session *session,
			       const struct dstrace_attach_args *args)
{
	return args->config.pauses && task_tgid(args->config.task) != session->opener;
}

/* With the mutex held. @spec is that of @args, or smaller. Returns the new id. */
int dstrace_session_add(struct dstrace_session *session, const struct dstrace_attach_args *args,
			const struct dstrace_rings_spec *spec, bool start,
			struct dstrace_refusal *why)
{
	struct dstrace_rings_spec actual = *spec;
	u64 serial = ++session->serials;
	struct dstrace_member *member;
	int err;
	u32 id;

	if (session->count >= DSTRACE_MAX_TRACERS)
		return dstrace_refuse(why, -ENOSPC, "one trace can hold at most %d threads at once",
				      DSTRACE_MAX_TRACERS);
	if (args->config.mapped && !session->files)
		/* Pairs with the READ_ONCE() of those who do not hold the mutex. */
		smp_store_release(&session->files, dstrace_file_queue_create(&session->reader));
	if ((args->config.mapped && !session->files) ||
	    (args->config.code && dstrace_make_code_queue(session, &spec->quota)))
		return dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");

	actual.reader = &session->reader;
	if (dstrace_session_may_pause(session, args))
		actual.pause = args->config.task;

	member = create_member(args, &actual, serial, why);
	if (IS_ERR(member)) {
		err = PTR_ERR(member);
		goto cancel;
	}

	if (!dstrace_kprobes_are_armed()) {
		err = dstrace_refuse(why, -EOPNOTSUPP,
				     "kprobes are disarmed, so exec and mmap would go unseen; write 1 to /sys/kernel/debug/kprobes/enabled");
		goto free;
	}
	err = dstrace_triggers_join(member, why);
	if (err)
		goto free;
	err = xa_alloc_cyclic(&session->members, &id, member, ID_LIMIT, &session->next_id,
			      GFP_KERNEL_ACCOUNT);
	if (err < 0) {
		dstrace_refuse(why, err, "the kernel is out of memory");
		goto free;
	}
	xa_set_mark(&session->members, id, UNANNOUNCED);
	session->count++;
	dstrace_triggers_arm(member);
	wake_up_interruptible_all(&session->reader);
	if (start) {
		dstrace_start(member->tracer);
		dstrace_update_new_tasks(session, serial, DSTRACE_IOC_START);
	}
	return id;

free:
	release_member(member);
cancel:
	/* Even a request that failed may have been bound for a moment, and seen a fork. */
	dstrace_update_new_tasks(session, serial, DSTRACE_IOC_END);
	return err;
}

void dstrace_session_next(struct dstrace_session *session, struct dstrace_ioc_next *next)
{
	struct dstrace_member *member;
	unsigned long id = 0;

	mutex_lock(&session->mutex);
	member = xa_find(&session->members, &id, ULONG_MAX, UNANNOUNCED);
	if (member) {
		struct task_struct *task = member->args.config.task;

		xa_clear_mark(&session->members, id, UNANNOUNCED);
		next->id = id;
		next->unit = member->args.config.unit;
		next->tid = member->tid;
		next->cpu = task ? -1 : member->args.config.cpu;
		next->data_size = member->rings->data.size;
		next->log_size = member->rings->log.size;
	}
	next->missed = atomic_read(&session->missed);
	strscpy(next->missed_reason, session->missed_reason.text, sizeof(next->missed_reason));
	mutex_unlock(&session->mutex);
}

int dstrace_session_status(struct dstrace_session *session, struct dstrace_ioc_status *status)
{
	struct dstrace_member *member;

	mutex_lock(&session->mutex);
	member = xa_load(&session->members, status->id);
	if (member) {
		dstrace_get_status(member->tracer, status);
		status->captured = dstrace_load_acquire(&member->rings->data.head);
		if (status->captured > member->rings->data.size)
			status->flags |= DSTRACE_STATUS_WRAPPED;
	}
	mutex_unlock(&session->mutex);
	return member ? 0 : -ENOENT;
}

int dstrace_session_look(struct dstrace_session *session, struct dstrace_ioc_look *look)
{
	struct dstrace_member *member;
	int err;

	mutex_lock(&session->mutex);
	member = xa_load(&session->members, look->id);
	err = member ? dstrace_look(member->rings, look) : -ENOENT;
	mutex_unlock(&session->mutex);
	return err;
}

static void wake_new_tasks(struct dstrace_session *session)
{
	WRITE_ONCE(session->releases, session->releases + 1);
	wake_up_all(&session->memory);
}

static void control_member(struct dstrace_session *session, unsigned int command,
			   unsigned long id, struct dstrace_member *member)
{
	switch (command) {
	case DSTRACE_IOC_START:
		dstrace_start(member->tracer);
		break;
	case DSTRACE_IOC_STOP:
		dstrace_stop(member->tracer);
		break;
	case DSTRACE_IOC_FLUSH:
		dstrace_flush(member->tracer);
		break;
	case DSTRACE_IOC_WAKE:
		dstrace_rings_were_read(member->rings);
		break;
	case DSTRACE_IOC_END:
		dstrace_finish(member->tracer);
		break;
	case DSTRACE_IOC_RELEASE:
		xa_erase(&session->members, id);
		release_member(member);
		session->count--;
		wake_new_tasks(session);
		break;
	}
}

int dstrace_session_control(struct dstrace_session *session, unsigned int command,
			    unsigned long id)
{
	struct dstrace_member *member;
	int err = 0;

	mutex_lock(&session->mutex);
	if (id == DSTRACE_ALL) {
		xa_for_each(&session->members, id, member)
			control_member(session, command, id, member);
		dstrace_update_new_tasks(session, DSTRACE_ANY_PARENT, command);
		if (command == DSTRACE_IOC_END || command == DSTRACE_IOC_RELEASE)
			wake_new_tasks(session);
	} else {
		member = xa_load(&session->members, id);
		if (member)
			control_member(session, command, id, member);
		else
			err = -ENOENT;
	}
	mutex_unlock(&session->mutex);
	return err;
}

void dstrace_session_close(struct dstrace_session *session)
{
	dstrace_session_control(session, DSTRACE_IOC_RELEASE, DSTRACE_ALL);
	dstrace_session_put(session);
}

/* With a reference, or NULL. */
struct dstrace_rings *dstrace_session_get_rings(struct dstrace_session *session, unsigned long id)
{
	struct dstrace_member *member;
	struct dstrace_rings *rings;

	xa_lock(&session->members);
	member = xa_load(&session->members, id);
	rings = member ? member->rings : NULL;
	if (rings)
		kref_get(&rings->kref);
	xa_unlock(&session->members);
	return rings;
}

/* A reader that polls has finished with what it read, so paused tasks go on. */
bool dstrace_session_readable(struct dstrace_session *session)
{
	struct dstrace_member *member;
	unsigned long id;
	bool readable;

	xa_lock(&session->members);
	readable = xa_marked(&session->members, UNANNOUNCED) || READ_ONCE(session->code_records) ||
		   !dstrace_file_queue_is_empty(READ_ONCE(session->files));
	xa_for_each(&session->members, id, member) {
		dstrace_rings_wake(member->rings);
		readable |= dstrace_rings_readable(member->rings);
	}
	xa_unlock(&session->members);
	return readable;
}

/* With the mutex held. */
bool dstrace_session_has_ended_member(struct dstrace_session *session)
{
	struct dstrace_member *member;
	unsigned long id;

	xa_for_each(&session->members, id, member)
		if (READ_ONCE(member->rings->ended))
			return true;
	return false;
}
