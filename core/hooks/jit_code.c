// SPDX-License-Identifier: GPL-2.0
/*
 * A Processor Trace cannot be decoded without the very instructions that ran. Those of a JIT are in
 * no file, and any process can patch its code. So each traced process gets a watch, which sends the
 * reader every version of such pages, and says when it cannot tell which one is running:
 *
 *	code_writes.c	the probes that see a change coming
 *	code_windows.c	the time until that change is over
 *	code_scan.c	copying the pages then
 *	code_views.c	finding the code that is written through another mapping
 *	code_watch.c	the list of watches
 *	code_pages.c	page tables
 *
 * This file makes a watch for a new tracer, an exec and, under the trace of a CPU, a fork. The
 * probe at exec and exit also drains the last branches for scripts, which may read the code.
 */
#include <linux/binfmts.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "core/base/compat.h"
#include "core/hooks/code_views.h"
#include "core/hooks/code_windows.h"
#include "core/hooks/code_writes.h"
#include "core/hooks/jit_code.h"
#include "core/percpu/log.h"
#include "core/percpu/tracepoints.h"
#include "core/percpu/visit.h"

/* The probes cannot allocate. So many new processes can be on their way to user mode. */
#define MAX_NEW_PROCESSES	1024

struct adoption {
	struct task_struct *task;
	struct mm_struct *mm;
	struct dstrace_watch *made;
};

static struct dstrace_task_work adoptions[MAX_NEW_PROCESSES];
static DECLARE_BITMAP(adoptions_in_use, MAX_NEW_PROCESSES);

static void dispose(struct dstrace_watch *watch)
{
	dstrace_windows_destroy(watch);
	if (watch->notified)
		mmu_notifier_unregister(&watch->notifier, watch->mm);
	dstrace_drop_views(watch);
	xa_destroy(&watch->hashes);
	put_pid(watch->process);
	mmdrop(watch->mm);
}

static struct dstrace_watch *new_watch(const struct dstrace_tracer *tracer,
				       const struct adoption *adoption, s32 pid)
{
	struct dstrace_watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL_ACCOUNT);

	if (!watch)
		return NULL;
	mmgrab(adoption->mm);
	watch->mm = adoption->mm;
	watch->process = get_task_pid(adoption->task, PIDTYPE_TGID);
	watch->pid = pid;
	watch->may_copy = tracer->config.user_bytes;
	watch->owner = tracer->config.owner;
	watch->send = tracer->config.code;
	watch->notifier.ops = &dstrace_code_notifier_ops;
	watch->dispose = dispose;
	kref_init(&watch->kref);
	raw_spin_lock_init(&watch->lock);
	mutex_init(&watch->mutex);
	xa_init(&watch->hashes);
	INIT_LIST_HEAD(&watch->views);
	dstrace_windows_init(watch);
	return watch;
}

static bool is_watched(const struct adoption *adoption, void *owner, s32 pid)
{
	struct dstrace_watch *watch;
	bool found = false;

	rcu_read_lock();
	hlist_for_each_entry_rcu(watch, dstrace_watch_bucket(adoption->mm), node)
		found |= watch->mm == adoption->mm && watch->owner == owner && watch->pid == pid;
	rcu_read_unlock();
	return found;
}

/* Unwatched, the process could patch its code unseen. The log's gap makes the reader wary. */
static void log_loss(struct dstrace_tracer *tracer, void *unused)
{
	if (tracer->config.user_code && !tracer->ended)
		dstrace_log_gap(tracer, DSTRACE_GAP_LOG_FULL, 0);
}

/* Makes at most one watch, which the caller must scan. */
static void offer(struct dstrace_tracer *tracer, void *argument)
{
	const struct dstrace_config *config = &tracer->config;
	struct adoption *adoption = argument;
	struct dstrace_watch *watch;
	s32 pid;

	if (adoption->made || (config->task && config->task != adoption->task) ||
	    (config->only_mm && config->only_mm != adoption->mm) ||
	    (!config->task && tracer->backend->no_hardware))
		return;
	pid = dstrace_log_id(tracer, adoption->task, PIDTYPE_TGID);
	if (pid <= 0 || is_watched(adoption, config->owner, pid))
		return;
	watch = new_watch(tracer, adoption, pid);
	if (!watch)
		dstrace_update(tracer, log_loss, NULL);
	else if (dstrace_watch_list(watch))
		adoption->made = watch;
	else
		dstrace_watch_put(watch);
}

/* Has @task watched for @tracer, or for every tracer that sees it if that is NULL. */
static void adopt(struct task_struct *task, struct dstrace_tracer *tracer)
{
	struct adoption adoption = { task, get_task_mm(task) };

	if (!adoption.mm)
		return;
	do {
		adoption.made = NULL;
		if (tracer)
			offer(tracer, &adoption);
		else
			dstrace_visit_code_tracers(offer, &adoption);
		if (adoption.made) {
			dstrace_scan_process(adoption.made);
			dstrace_watch_put(adoption.made);
		}
	} while (adoption.made && !tracer);
	mmput(adoption.mm);
}

/* Returns a thread of the first process from the number @pid on, with a reference; or NULL. */
static struct task_struct *next_process(struct pid_namespace *namespace, int *pid)
{
	struct task_struct *found = NULL, *leader, *thread;
	struct pid *entry;

	rcu_read_lock();
	while (!found && (entry = find_ge_pid(*pid, namespace))) {
		*pid = pid_nr_ns(entry, namespace) + 1;
		leader = pid_task(entry, PIDTYPE_TGID);
		if (!leader || (leader->flags & PF_KTHREAD))
			continue;
		for_each_thread(leader, thread)
			if (!found && READ_ONCE(thread->mm))
				found = get_task_struct(thread);
	}
	rcu_read_unlock();
	return found;
}

void dstrace_watch_code(struct dstrace_tracer *tracer)
{
	struct task_struct *task;
	int pid = 1;

	if (!tracer->config.user_code)
		return;
	dstrace_watch_add_tracer(tracer);
	if (tracer->config.task) {
		adopt(tracer->config.task, tracer);
		return;
	}
	while (!tracer->backend->no_hardware &&
	       (task = next_process(tracer->config.pid_ns ?: &init_pid_ns, &pid))) {
		adopt(task, tracer);
		put_task_struct(task);
		cond_resched();
	}
}

void dstrace_unwatch_code(struct dstrace_tracer *tracer)
{
	if (tracer->config.user_code)
		dstrace_watch_remove_tracer(tracer);
}

static void adopt_in_task(struct dstrace_task_work *work)
{
	clear_bit_unlock(work - adoptions, adoptions_in_use);
	adopt(current, NULL);
}

static void adopt_later(struct task_struct *task)
{
	unsigned int index;

	do {
		index = find_first_zero_bit(adoptions_in_use, MAX_NEW_PROCESSES);
		if (index == MAX_NEW_PROCESSES) {
			dstrace_update_residents(NULL, log_loss, NULL);
			return;
		}
	} while (test_and_set_bit_lock(index, adoptions_in_use));
	adoptions[index].run = adopt_in_task;
	if (!dstrace_task_work_add(task, &adoptions[index]))
		clear_bit_unlock(index, adoptions_in_use);
}

static bool wants_code(const struct dstrace_tracer *tracer, void *unused)
{
	return tracer->config.user_code;
}

static bool wants_all_code(const struct dstrace_tracer *tracer, void *unused)
{
	return tracer->config.user_code && !tracer->config.task;
}

static void after_exec(void *unused, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *bprm)
{
	if (dstrace_any_resident(wants_code, NULL))
		adopt_later(current);
}

/* A child that is followed gets its watch with its tracer. */
static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	if (thread_group_leader(child) && dstrace_any_resident(wants_all_code, NULL))
		adopt_later(child);
}

static void end_watches(void)
{
	struct dstrace_watch *watch;

	rcu_read_lock();
	hlist_for_each_entry_rcu(watch, dstrace_watch_bucket(current->mm), node)
		if (watch->mm == current->mm && watch->process == task_tgid(current))
			dstrace_watch_end(watch);
	rcu_read_unlock();
}

/* A script may read the instruction at a branch, so it must see the last ones while it can. */
static void drain_for_scripts(void)
{
	unsigned int unit;

	if (!trace_dstrace_branch_enabled())
		return;
	for (unit = 0; unit < dstrace_nr_backends; unit++)
		if (dstrace_backend_of(unit)->traces_branches)
			dstrace_drain_here(unit);
}

/* Newer kernels have one function for exec and exit, so these two probes test PF_EXITING. */
static int on_exec(struct kprobe *probe, struct pt_regs *regs)
{
	if (!(current->flags & PF_EXITING)) {
		drain_for_scripts();
		end_watches();
	}
	return 0;
}

static int on_exit(struct kprobe *probe, struct pt_regs *regs)
{
	if (current->flags & PF_EXITING) {
		drain_for_scripts();
		if (!atomic_read(&current->signal->live))
			end_watches();
	}
	return 0;
}

static struct dstrace_probe new_process_probes[] = {
	{ "sched_process_exec", "watching JIT code", .on_tracepoint = after_exec },
	{ "sched_process_fork", "watching JIT code", .on_tracepoint = on_fork },
};

static struct dstrace_probe mm_probes[] = {
	{ MM_RELEASE, "ending the watch on JIT code, and scripts' last branches, at exec",
	  .former_name = FORMER_EXEC_MM_RELEASE, .optional = true, .on_entry = on_exec },
	{ MM_RELEASE, "ending the watch on JIT code, and scripts' last branches, at exit",
	  .former_name = FORMER_EXIT_MM_RELEASE, .optional = true, .on_entry = on_exit },
};

const struct dstrace_hook_group dstrace_new_process_hooks = {
	.probes	= new_process_probes,
	.count	= ARRAY_SIZE(new_process_probes),
};

const struct dstrace_hook_group dstrace_mm_release_hooks = {
	.probes	= mm_probes,
	.count	= ARRAY_SIZE(mm_probes),
};
