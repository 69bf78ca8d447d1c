// SPDX-License-Identifier: GPL-2.0
/*
 * DSTRACE_IOC_ATTACH: is the request well formed, and may the caller make it?
 * Kernel counters bypass perf_event_paranoid, so these are the only checks.
 */
#include <linux/capability.h>
#include <linux/ptrace.h>
#include <linux/sched/coredump.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/security.h>

#include "core/backend.h"
#include "core/session.h"

#define TASK_FLAGS	(DSTRACE_F_START_ON_EXEC | DSTRACE_F_LOSSLESS | DSTRACE_F_FOLLOW | \
			 DSTRACE_F_WHILE_PTRACED)
#define KNOWN_FLAGS	(TASK_FLAGS | DSTRACE_F_USER | DSTRACE_F_KERNEL | DSTRACE_F_SWITCHES | \
			 DSTRACE_F_OVERWRITE_DATA | DSTRACE_F_OVERWRITE_LOG | DSTRACE_F_START)

static int check_ring_size(const char *field, u32 size, struct dstrace_refusal *why)
{
	if (size >= DSTRACE_MIN_RING_SIZE && size <= DSTRACE_MAX_RING_SIZE && PAGE_ALIGNED(size))
		return 0;
	return dstrace_refuse(why, -EINVAL,
			      "%s is %u; it must be a multiple of 4 KiB, from 8 KiB to 1 GiB",
			      field, size);
}

static const char *find_contradiction(const struct dstrace_ioc_attach *request)
{
	u32 flags = request->flags;

	if (!dstrace_backend_of(request->unit))
		return "this module does not know that unit";
	if (flags & ~KNOWN_FLAGS)
		return "this module does not know one of the flags";
	if (request->unit != DSTRACE_UNIT_NONE && !(flags & (DSTRACE_F_USER | DSTRACE_F_KERNEL)))
		return "ask for user branches, kernel ones or both";
	if (!(request->tid >= 0 && request->cpu == -1) &&
	    !(request->tid == -1 && request->cpu >= 0))
		return "name either a tid or a cpu, and set the other to -1";
	if (request->tid < 0 && ((flags & TASK_FLAGS) || request->signal))
		return "a CPU cannot be paused, followed, signalled or started on exec";
	if ((flags & DSTRACE_F_FOLLOW) && (flags & DSTRACE_F_WHILE_PTRACED))
		return "new tasks are not ptraced, so FOLLOW excludes WHILE_PTRACED";
	if (!valid_signal(request->signal))
		return "there is no such signal";
	if (request->signal &&
	    (flags & (DSTRACE_F_FOLLOW | DSTRACE_F_LOSSLESS | DSTRACE_F_OVERWRITE_DATA)))
		return "a signal excludes FOLLOW, LOSSLESS and OVERWRITE_DATA";
	if (request->watermark > request->data_size || request->min_data_size > request->data_size)
		return "watermark and min_data_size cannot exceed data_size";
	if (request->period_us && request->period_us < DSTRACE_MIN_PERIOD_US)
		return "the drain period must be at least 1 ms, or 0 for none";
	return NULL;
}

static int check_form(const struct dstrace_ioc_attach *request, struct dstrace_refusal *why)
{
	const char *contradiction = find_contradiction(request);

	if (contradiction)
		return dstrace_refuse(why, -EINVAL, "%s", contradiction);
	return check_ring_size("data_size", request->data_size, why) ?:
	       check_ring_size("log_size", request->log_size, why) ?:
	       check_ring_size("min_data_size", request->min_data_size ?: request->data_size, why);
}

int dstrace_may_trace_system(const char *what, struct dstrace_refusal *why)
{
	if (!perfmon_capable())
		return dstrace_refuse(why, -EACCES, "%s needs CAP_PERFMON; run it as root", what);
	if (security_locked_down(LOCKDOWN_PERF))
		return dstrace_refuse(why, -EACCES,
				      "%s is forbidden while the kernel is locked down for confidentiality",
				      what);
	return 0;
}

static int may_trace_task(const struct dstrace_plan *plan, struct dstrace_refusal *why)
{
	struct task_struct *task = plan->config.task, *ptracer;
	struct mm_struct *mm;
	bool allowed;

	rcu_read_lock();
	ptracer = ptrace_parent(task);
	allowed = same_thread_group(task, current) ||
		  (ptracer && same_thread_group(ptracer, current));
	rcu_read_unlock();
	if (!allowed)
		return dstrace_refuse(why, -EPERM,
				      "a process can trace only itself, or a task that it has attached with ptrace");

	mm = get_task_mm(task);
	if (!mm)
		return dstrace_refuse(why, -ESRCH, "the task has exited");
	allowed = get_dumpable(mm) == SUID_DUMP_USER || ns_capable(mm->user_ns, CAP_SYS_PTRACE);
	mmput(mm);
	if (!allowed)
		return dstrace_refuse(why, -EPERM,
				      "the task is not dumpable (it is setuid, or changed its credentials); trace it as root");
	return 0;
}

static struct task_struct *get_task(pid_t tid)
{
	struct task_struct *task;

	if (!tid)
		return get_task_struct(current);
	rcu_read_lock();
	task = get_pid_task(find_vpid(tid), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

static void make_plan(struct dstrace_session *session, const struct dstrace_ioc_attach *request,
		      struct dstrace_plan *plan)
{
	u32 flags = request->flags;

	*plan = (struct dstrace_plan) {
		.config = {
			.unit		= request->unit,
			.cpu		= request->cpu,
			.user		= flags & DSTRACE_F_USER,
			.kernel		= flags & DSTRACE_F_KERNEL,
			.switches	= flags & DSTRACE_F_SWITCHES,
			.start_on_exec	= flags & DSTRACE_F_START_ON_EXEC,
			.period_ns	= (u64)request->period_us * NSEC_PER_USEC,
			.pid_ns		= session->pid_ns,
			.ptracer	= flags & DSTRACE_F_WHILE_PTRACED ?
					  task_tgid(current) : NULL,
			.owner		= session,
			.forked		= flags & DSTRACE_F_FOLLOW ? dstrace_follow : NULL,
		},
		.spec = {
			.record_size	= dstrace_backend_of(request->unit)->record_size,
			.data_size	= request->data_size,
			.log_size	= request->log_size,
			.watermark	= request->watermark,
			.overwrite_data	= flags & DSTRACE_F_OVERWRITE_DATA,
			.overwrite_log	= flags & DSTRACE_F_OVERWRITE_LOG,
			.signal		= request->signal,
		},
		.min_data_size	= request->min_data_size ?: request->data_size,
		.lossless	= flags & DSTRACE_F_LOSSLESS,
	};
	dstrace_quota_of_current(&plan->spec.quota);
}

/* Returns the new tracer's id. */
int dstrace_attach(struct dstrace_session *session, const struct dstrace_ioc_attach *request,
		   struct dstrace_refusal *why)
{
	struct task_struct *task = NULL;
	struct dstrace_plan plan;
	int result;

	result = check_form(request, why);
	if (!result && request->tid < 0)
		result = dstrace_may_trace_system("tracing a CPU", why);
	if (!result && (request->flags & DSTRACE_F_KERNEL))
		result = dstrace_may_trace_system("tracing the kernel", why);
	if (result)
		return result;

	make_plan(session, request, &plan);
	if (request->tid >= 0) {
		task = get_task(request->tid);
		if (!task)
			return dstrace_refuse(why, -ESRCH, "there is no task %d", request->tid);
		plan.config.task = task;
		/* An exec between this check and the binding would go unseen. */
		plan.still_allowed = may_trace_task;
		result = may_trace_task(&plan, why);
	}

	if (!result) {
		mutex_lock(&session->mutex);
		result = dstrace_session_add(session, &plan, &plan.spec,
					     request->flags & DSTRACE_F_START, why);
		mutex_unlock(&session->mutex);
	}
	if (task)
		put_task_struct(task);
	return result;
}
