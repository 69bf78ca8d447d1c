// SPDX-License-Identifier: GPL-2.0
/*
 * DSTRACE_IOC_ATTACH: finding the target, and whether the caller may trace it.
 * perf_event_paranoid does not apply, so these are the only checks.
 */
#include <linux/capability.h>
#include <linux/ptrace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/security.h>

#include "core/base/compat.h"
#include "core/device/attach.h"
#include "core/device/new_task.h"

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

static int may_trace_task(const struct dstrace_attach_args *args, struct dstrace_refusal *why)
{
	struct task_struct *task = args->config.task, *ptracer;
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
	rcu_read_lock();
	allowed = task_is_dumpable(task, mm) || ns_capable(task_exec_ns(task, mm), CAP_SYS_PTRACE);
	rcu_read_unlock();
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

/* The reference keeps the address of the page tables, which PT's CR3 filter matches, from reuse. */
static struct mm_struct *grab_mm_of(pid_t tid)
{
	struct task_struct *task = get_task(tid);
	struct mm_struct *mm = task ? get_task_mm(task) : NULL;

	if (task)
		put_task_struct(task);
	if (mm) {
		mmgrab(mm);
		mmput(mm);
	}
	return mm;
}

/* Returns the new tracer's id. */
int dstrace_attach(struct dstrace_session *session, const struct dstrace_ioc_attach *request,
		   struct dstrace_refusal *why)
{
	struct task_struct *task = NULL;
	struct dstrace_attach_args args;
	int result;

	result = dstrace_parse_attach(session, request, &args, why);
	if (!result && request->tid < 0)
		result = dstrace_may_trace_system("tracing a CPU", why);
	if (!result && (request->flags & DSTRACE_F_KERNEL))
		result = dstrace_may_trace_system("tracing the kernel", why);
	if (result)
		return result;

	if (request->only_tid) {
		args.config.only_mm = grab_mm_of(request->only_tid);
		if (!args.config.only_mm)
			return dstrace_refuse(why, -ESRCH, "there is no process %d",
					      request->only_tid);
	}
	if (request->tid >= 0) {
		task = get_task(request->tid);
		if (!task)
			return dstrace_refuse(why, -ESRCH, "there is no task %d", request->tid);
		args.config.task = task;
		/*
		 * This is checked again at the binding. Checking now too reports a lack of
		 * permission before a lack of memory.
		 */
		args.still_allowed = may_trace_task;
		result = may_trace_task(&args, why);
	}

	if (!result) {
		mutex_lock(&session->mutex);
		if (task && dstrace_is_new_task(session, task))
			result = dstrace_refuse(why, -EEXIST, "this descriptor follows it already");
		else
			result = dstrace_session_add(session, &args, &args.spec,
						     request->flags & DSTRACE_F_START, why);
		mutex_unlock(&session->mutex);
	}
	if (task)
		put_task_struct(task);
	if (args.config.only_mm)
		mmdrop(args.config.only_mm);
	return result;
}
