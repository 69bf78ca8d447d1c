// SPDX-License-Identifier: GPL-2.0
/*
 * What a task does that a reader of its branches must know: exec, fork, names
 * and death. Each probe runs in that task, so the tracers to tell are those that
 * reside on this CPU; only a name can come from another thread. A stopped
 * tracer is told too, since it may start later.
 */
#include <linux/binfmts.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/signal.h>

#include "core/base/compat.h"
#include "core/hooks/pause.h"
#include "core/hooks/ranges.h"
#include "core/hooks/sideband.h"
#include "core/hooks/task.h"
#include "core/percpu/log.h"
#include "core/percpu/resident.h"
#include "core/percpu/visit.h"

static void log_record(struct dstrace_tracer *tracer, void *record)
{
	dstrace_log(tracer, current, record);
}

static void log_name(struct dstrace_tracer *tracer, enum dstrace_log_type type,
		     struct task_struct *task, const char *name)
{
	struct dstrace_log_name record = {
		.header	= { .type = type, .size = sizeof(record) },
		.tid	= dstrace_log_id(tracer, task, PIDTYPE_PID),
	};

	strscpy_pad(record.name, name, sizeof(record.name));
	dstrace_log(tracer, NULL, &record.header);
}

static bool gains_privilege(const struct linux_binprm *bprm)
{
	bool dumpable;

	rcu_read_lock();
	dumpable = task_is_dumpable(current, current->mm);
	rcu_read_unlock();
	return bprm->secureexec || !dumpable;
}

static void end_for_privilege(struct dstrace_tracer *tracer, void *unused)
{
	if (tracer->config.task)
		dstrace_end(tracer, DSTRACE_END_PRIVILEGED);
}

static void log_exec(struct dstrace_tracer *tracer, void *bprm)
{
	if (tracer->config.task && gains_privilege(bprm)) {
		dstrace_end(tracer, DSTRACE_END_PRIVILEGED);
		return;
	}

	dstrace_ranges_forget(tracer);
	log_name(tracer, DSTRACE_LOG_EXEC, current, current->comm);
	if (tracer->config.start_on_exec) {
		tracer->config.start_on_exec = false;
		dstrace_mark_started(tracer);
		dstrace_log_switch_in(tracer, current, DSTRACE_IN_STARTED, 0);
	}
}

/*
 * The task has its new credentials here, and none of the new program is mapped.
 * At sched_process_exec the log would hold a privileged program's layout.
 */
static int on_exec(struct kprobe *probe, struct pt_regs *regs)
{
	dstrace_update_residents(NULL, log_exec, (void *)regs_get_kernel_argument(regs, 0));
	return 0;
}

/*
 * on_exec() is a kprobe, and kprobes can be disarmed at run time. A tracer must end at a privileged
 * exec even then, so this tracepoint checks again.
 */
static void after_exec(void *unused, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *bprm)
{
	if (gains_privilege(bprm))
		dstrace_update_residents(NULL, end_for_privilege, NULL);
}

struct rename {
	struct task_struct *task;
	const char *name;
};

static void log_rename(struct dstrace_tracer *tracer, void *argument)
{
	struct rename *rename = argument;

	if (!tracer->ended)
		log_name(tracer, DSTRACE_LOG_RENAME, rename->task, rename->name);
}

static void on_rename(void *unused, struct task_struct *task, const char *name)
{
	struct rename rename = { task, name };
	struct dstrace_tracer *tracer;

	if (current->in_execve || !same_thread_group(task, current))
		return;
	/* It may be running on another CPU, and its branches so far belong to the old name. */
	if (task != current) {
		dstrace_mark_threads(false);
		rcu_read_lock();
		hlist_for_each_entry_rcu(tracer, dstrace_task_bucket(task), binding)
			if (tracer->config.task == task && !tracer->config.caller_scheduled)
				dstrace_update(tracer, log_rename, &rename);
		rcu_read_unlock();
	}
	dstrace_update_residents(NULL, log_rename, &rename);
}

static void log_fork(struct dstrace_tracer *tracer, void *child)
{
	struct dstrace_log_fork record = {
		.header		= { .type = DSTRACE_LOG_FORK, .size = sizeof(record) },
		.child_pid	= dstrace_log_id(tracer, child, PIDTYPE_TGID),
		.child_tid	= dstrace_log_id(tracer, child, PIDTYPE_PID),
	};

	dstrace_log(tracer, current, &record.header);
	if (tracer->config.forked)
		tracer->config.forked(tracer->sink, child);
}

static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	dstrace_update_residents(NULL, log_fork, child);
}

static void tell_raised(struct dstrace_tracer *tracer, void *info)
{
	if (tracer->config.moments && !tracer->ended)
		tracer->config.moments->raised(tracer->sink, info);
}

/* A fault and abort() both come this way, and task work can still run before the delivery. */
static void on_raise(void *unused, int signal, struct kernel_siginfo *info,
		     struct task_struct *task, int group, int result)
{
	if (task == current && in_task() && sig_kernel_coredump(signal) && info > SEND_SIG_PRIV &&
	    !dstrace_cpu_is_locked())
		dstrace_visit_residents(tell_raised, info);
}

struct delivery {
	int signal;
	struct kernel_siginfo *info;
	struct k_sigaction *action;
};

static bool wants_delivery(const struct dstrace_tracer *tracer, void *argument)
{
	const struct dstrace_moment_ops *ops = tracer->config.moments;
	struct delivery *delivery = argument;

	return ops && !tracer->ended &&
	       ops->delivering(tracer->sink, delivery->signal, delivery->info, delivery->action);
}

static void tell_delivered(struct dstrace_tracer *tracer, void *argument)
{
	struct delivery *delivery = argument;

	tracer->config.moments->delivered(tracer->sink, delivery->signal, delivery->info,
					  delivery->action);
}

static void on_signal(void *unused, int signal, struct kernel_siginfo *info,
		      struct k_sigaction *action)
{
	unsigned long ip = instruction_pointer(current_pt_regs());
	struct dstrace_log_fatal record = {
		.header	= { .type = DSTRACE_LOG_FATAL, .size = sizeof(record) },
		.signal	= signal,
		/*
		 * The task chose this value, and it must not pass for a kernel address. A 32-bit
		 * kernel keeps it, since many wild pointers are that high there.
		 */
		.ip	= ip < TASK_SIZE_MAX || IS_ENABLED(CONFIG_X86_32) ? ip : 0,
	};

	dstrace_update_residents(wants_delivery, tell_delivered,
				 &(struct delivery) { signal, info, action });
	if (sig_kernel_coredump(signal) && action->sa.sa_handler == SIG_DFL)
		dstrace_update_residents(NULL, log_record, &record);
	/* The signal of a fault does not come through dequeue_signal(). */
	dstrace_pause_again();
}

/* As wait() will give it. */
static int process_status(void)
{
	struct signal_struct *process = current->signal;

	return READ_ONCE(process->flags) & SIGNAL_GROUP_EXIT ? process->group_exit_code :
							       current->exit_code;
}

static void log_exit(struct dstrace_tracer *tracer, void *unused)
{
	struct dstrace_log_header record = { .type = DSTRACE_LOG_EXIT, .size = sizeof(record) };

	/* Threads that end together may all see 0. */
	if (tracer->config.moments && !atomic_read(&current->signal->live))
		tracer->config.moments->exiting(tracer->sink, process_status());
	if (tracer->config.task)
		dstrace_log_switch_out(tracer, current, DSTRACE_OUT_EXITED);
	dstrace_log(tracer, current, &record);
	if (tracer->config.task)
		dstrace_end(tracer, DSTRACE_END_EXITED);
}

static void on_exit(void *unused, EXIT_PROBE_PARAMETERS)
{
	dstrace_update_residents(NULL, log_exit, NULL);
}

static struct dstrace_probe probes[] = {
	{ "setup_new_exec", DSTRACE_FOR_FOLLOWING, .on_entry = on_exec },
	{ "sched_process_exec", DSTRACE_FOR_FOLLOWING, .on_tracepoint = after_exec },
	{ "sched_process_fork", DSTRACE_FOR_FOLLOWING, .on_tracepoint = on_fork },
	{ "sched_process_exit", DSTRACE_FOR_FOLLOWING, .on_tracepoint = on_exit },
	{ "task_rename", "the new names of threads", .optional = true, .on_tracepoint = on_rename },
	{ "signal_deliver", "the signal and address of a crash", .optional = true,
	  .on_tracepoint = on_signal },
	{ "signal_generate", "the whole stack of a crash", .optional = true,
	  .on_tracepoint = on_raise },
};

const struct dstrace_hook_group dstrace_sideband_hooks = {
	.probes	= probes,
	.count	= ARRAY_SIZE(probes),
};
