// SPDX-License-Identifier: GPL-2.0
/*
 * Following a task from CPU to CPU, and the log of its switches.
 *
 * The probe runs with interrupts off and the run queue locked, so it can wake
 * nobody. A switch between untraced tasks costs it one hash look-up.
 */
#include <linux/hashtable.h>
#include <linux/ptrace.h>
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>

#include "core/hooks/task.h"
#include "core/percpu/log.h"
#include "core/percpu/resident.h"

static DEFINE_HASHTABLE(traced_tasks, DSTRACE_TASK_HASH_BITS);

struct hlist_head *dstrace_task_bucket(const struct task_struct *task)
{
	return &traced_tasks[hash_ptr(task, HASH_BITS(traced_tasks))];
}

struct hlist_head *dstrace_task_bucket_at(unsigned int index)
{
	return &traced_tasks[index];
}

static enum dstrace_out_reason why_it_leaves(struct task_struct *task, bool preempt,
					     unsigned int state)
{
	if (preempt || state == TASK_RUNNING)
		return DSTRACE_OUT_PREEMPTED;
	if (state == TASK_DEAD)
		return DSTRACE_OUT_EXITED;
	/* A live user task that sleeps outside any system call came in by a fault. */
	if ((state & TASK_NORMAL) && task->mm &&
	    !(task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_SIGNALED | PF_EXITING)) &&
	    syscall_get_nr(task, task_pt_regs(task)) == -1)
		return DSTRACE_OUT_PAGE_FAULT;
	return DSTRACE_OUT_BLOCKED;
}

static bool never_ran(const struct task_struct *task)
{
	return !task->nvcsw && !task->nivcsw;
}

/* The scheduler adds this to run_delay, but only after the tracepoint. */
static u64 wait_on_this_queue(const struct task_struct *task)
{
	u64 queued = task->sched_info.last_queued;

	return queued ? max_t(s64, local_clock() - queued, 0) : 0;
}

static bool lost_its_ptracer(const struct dstrace_tracer *tracer)
{
	struct task_struct *parent;
	bool lost;

	if (!tracer->config.ptracer)
		return false;
	rcu_read_lock();
	parent = ptrace_parent(tracer->config.task);
	lost = !parent || task_tgid(parent) != tracer->config.ptracer;
	rcu_read_unlock();
	return lost;
}

static void task_leaves(struct dstrace_tracer *tracer, enum dstrace_out_reason reason)
{
	struct task_struct *task = tracer->config.task;

	dstrace_unit_stop(tracer);
	dstrace_log_switch_out(tracer, task, reason);
	tracer->preempted = reason == DSTRACE_OUT_PREEMPTED;
	tracer->left_at = local_clock();
	tracer->run_delay = task->sched_info.run_delay;
	dstrace_depart(tracer);
}

static void task_enters(struct dstrace_tracer *tracer)
{
	struct task_struct *task = tracer->config.task;
	enum dstrace_in_reason reason;
	u64 wait;

	if (!dstrace_arrive(tracer))
		return;
	if (lost_its_ptracer(tracer)) {
		dstrace_end(tracer, DSTRACE_END_DETACHED);
		return;
	}

	if (never_ran(task))
		reason = DSTRACE_IN_NEW;
	else
		reason = tracer->preempted ? DSTRACE_IN_RESUMED : DSTRACE_IN_WOKEN;
	/* The scheduler's count starts before our drain, and so before the switch out is dated. */
	wait = task->sched_info.run_delay - tracer->run_delay + wait_on_this_queue(task);
	wait = min(wait, local_clock() - tracer->left_at);
	dstrace_log_switch_in(tracer, task, reason, wait);
	dstrace_unit_start(tracer);
}

static void cpu_changes_task(struct dstrace_tracer *tracer, struct task_struct *prev,
			     enum dstrace_out_reason reason, struct task_struct *next)
{
	dstrace_unit_stop(tracer);
	dstrace_log_switch_out(tracer, prev, reason);
	dstrace_log_switch_in(tracer, next, never_ran(next) ? DSTRACE_IN_NEW : DSTRACE_IN_SCHEDULED,
			      wait_on_this_queue(next));
	dstrace_unit_start(tracer);
}

static void on_switch(void *unused, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	struct list_head *residents = dstrace_cpu_lock();
	struct dstrace_tracer *tracer, *following;

	list_for_each_entry_safe(tracer, following, residents, resident) {
		enum dstrace_out_reason reason = why_it_leaves(prev, preempt, prev_state);

		if (tracer->config.caller_scheduled)
			continue;
		if (tracer->config.task)
			task_leaves(tracer, reason);
		else if (tracer->config.switches)
			cpu_changes_task(tracer, prev, reason, next);
	}
	hlist_for_each_entry_rcu(tracer, dstrace_task_bucket(next), binding, irqs_disabled())
		if (tracer->config.task == next && !tracer->config.caller_scheduled)
			task_enters(tracer);
	dstrace_cpu_unlock();
}

static void arrive_if_running(void *argument)
{
	struct dstrace_tracer *tracer = argument;

	if (tracer->config.task != current)
		return;
	dstrace_cpu_lock();
	dstrace_arrive(tracer);
	dstrace_cpu_unlock();
}

static void end_exited(struct dstrace_tracer *tracer, void *unused)
{
	dstrace_end(tracer, DSTRACE_END_EXITED);
}

int dstrace_task_bind(struct dstrace_tracer *tracer, struct dstrace_refusal *why)
{
	struct task_struct *task = tracer->config.task;

	tracer->run_delay = task->sched_info.run_delay;
	hlist_add_head_rcu(&tracer->binding, dstrace_task_bucket(task));

	/*
	 * Pairs with the barrier after __schedule() takes the run queue's lock:
	 * either we see where the task has moved, or its switch sees the tracer.
	 */
	smp_mb();
	smp_call_function_single(task_cpu(task), arrive_if_running, tracer, 1);

	/*
	 * do_exit() sets PF_EXITING before the exit probe runs. So either that probe finds the
	 * tracer and ends it, or the flag is seen here.
	 */
	if (READ_ONCE(task->flags) & PF_EXITING) {
		dstrace_update(tracer, end_exited, NULL);
		dstrace_task_unbind(tracer);
		return dstrace_refuse(why, -ESRCH, "the task has exited");
	}
	return 0;
}

void dstrace_task_unbind(struct dstrace_tracer *tracer)
{
	hlist_del_rcu(&tracer->binding);
}

static struct dstrace_probe switch_probe = {
	"sched_switch", DSTRACE_FOR_FOLLOWING, .on_tracepoint = on_switch
};

const struct dstrace_hook_group dstrace_switch_hooks = {
	.probes	= &switch_probe,
	.count	= 1,
};
