// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/procfs.h"
#include "follower/aux.h"
#include "follower/mappings.h"
#include "follower/moments.h"
#include "follower/report.h"
#include "follower/stops.h"
#include "follower/tracee.h"

#define OPTIONS                                                                                \
	(PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | \
	 PTRACE_O_TRACEEXIT)

#define DETACH_TIMEOUT_MS 2000

static int event_of(const struct task *task)
{
	return task->status >> 16;
}

static int open_events(struct task *task, char *why)
{
	/* Edge-triggered, because the events of a task that has exited stay readable. */
	struct epoll_event readable = { .events = EPOLLIN | EPOLLET };
	int result = events_open(&task->events, follower.driver, &follower.request, task->tid,
				 follower.aux_size, why);

	if (result)
		return result;
	task->aux_tail = task->aux_trusted = 0;
	task->cut_off = task->muted = false;
	epoll_ctl(follower.epoll, EPOLL_CTL_ADD, task->events.trace_ring.fd, &readable);
	epoll_ctl(follower.epoll, EPOLL_CTL_ADD, task->events.sideband.fd, &readable);
	return 0;
}

static void start(struct task *task)
{
	if (task->process->has_guest)
		aux_mute(task, GAP_GUEST);
	else
		events_enable(&task->events);
}

/* For a task whose fork record was not seen. True if its process is new too. */
static bool find_process(struct task *task)
{
	pid_t pid = read_status_number(task->tid, "Tgid:");

	for (size_t i = 0; i < follower.tasks.count; i++) {
		struct process *process = follower.tasks.at[i]->process;

		if (process && process->pid == pid) {
			task->process = process;
			process->users++;
			return false;
		}
	}
	task->process = need(process_new(pid, NULL));
	return true;
}

static void forget(struct task *task)
{
	queue_forget(task);
	task_remove(task);
}

static sigjmp_buf seizure;

static void give_up_seizing(int signal __attribute__((unused)))
{
	siglongjmp(seizure, 1);
}

/*
 * PTRACE_SEIZE can deadlock, so an alarm breaks it off:
 *
 *    thread A, which we trace, stops at its exit and waits for us
 *    thread B calls exec, and waits for A with the exec lock held
 *    we seize another thread of the process, and wait for that lock
 */
static int seize(pid_t tid)
{
	sigset_t alarm_only;
	int result;

	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = give_up_seizing }, NULL);
	if (sigsetjmp(seizure, true))
		return -EAGAIN;
	alarm(1);
	sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
	result = ptrace(PTRACE_SEIZE, tid, NULL, OPTIONS) ? -ECHILD : 0;
	alarm(0);
	sigprocmask(SIG_BLOCK, &alarm_only, NULL);
	return result;
}

int stops_seize(char why[DSTRACE_TEXT_SIZE])
{
	pid_t tid = follower.request.tid;
	struct task *task;
	bool is_first;
	int result;

	if (task_find(tid) || read_status_number(tid, "TracerPid:") == getpid())
		return -EEXIST;
	result = seize(tid);
	if (result)
		return refuse(why, result,
			      "without the module it takes ptrace to follow a command, and that is "
			      "denied, as under a debugger; try -b emu");
	task = task_get(tid);
	result = open_events(task, why);
	if (result) {
		forget(task);
		return result;
	}
	is_first = find_process(task);
	report_begin(task);
	if (follower.request.flags & DSTRACE_F_START_ON_EXEC)
		return 0;
	/* The recorder logs these. Reading them after the start leaves none out. */
	start(task);
	if (is_first)
		mappings_read(task, false);
	if (task->process->has_guest)
		aux_mute(task, GAP_GUEST);
	return 0;
}

/* A thread that calls exec takes the id of its process. */
static struct task *find_executing(pid_t pid)
{
	struct task *leader = task_find(pid), *task;
	unsigned long former = pid;

	ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former);
	task = task_get(former);
	if ((pid_t)former == pid)
		return task;
	if (leader) {
		leader->former_tid = pid;
		leader->tid = 0;
		leader->waits = true;
		leader->status = 0;
	}
	task->former_tid = former;
	task->tid = pid;
	return task;
}

bool stops_collect(void)
{
	bool news = false;
	int status;
	pid_t tid;

	while ((tid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		struct task *task =
			status >> 16 == PTRACE_EVENT_EXEC ? find_executing(tid) : task_get(tid);
		siginfo_t info = {};

		/* This also waits until it has left its CPU, and so has handed over its trace. */
		ptrace(PTRACE_GETSIGINFO, tid, NULL, &info);
		task->waits = news = true;
		task->status = status;
		task->paced = status == W_STOPCODE(SIGSTOP) && info.si_code == POLL_IN;
	}
	return news;
}

static void detach(struct task *task, enum dstrace_end_reason reason)
{
	pid_t stopped = WIFSTOPPED(task->status) ? task->tid : 0;

	if (task->id)
		report_reason(task, DSTRACE_LOG_END, reason, 0);
	/* Close its events first, or the pacer could stop it after the detach. */
	forget(task);
	if (stopped)
		ptrace(PTRACE_DETACH, stopped, NULL, NULL);
}

static void on_exit_stop(struct task *task)
{
	struct dstrace_log_header exit = LOG_HEADER(DSTRACE_LOG_EXIT, exit);

	if (task->id) {
		moments_exit(task);
		report_record(task, &exit);
	}
	detach(task, DSTRACE_END_EXITED);
}

/* These two return false if they have let the task go. */
static bool on_new_task(struct task *task)
{
	char why[DSTRACE_TEXT_SIZE];
	int result = open_events(task, why);
	bool is_unknown = !task->process && find_process(task);

	if (result) {
		report_missed(why);
		detach(task, DSTRACE_END_UNTRACEABLE);
		return false;
	}
	report_begin(task);
	if (is_unknown)
		mappings_read(task, true);
	start(task);
	return true;
}

static bool on_exec(struct task *task)
{
	char why[DSTRACE_TEXT_SIZE], name[THREAD_NAME_SIZE];
	int result;

	task->former_tid = 0;
	task->in_exec = false;
	read_thread_name(task->tid, name);
	report_name(task, DSTRACE_LOG_EXEC, task->tid, name);
	if (tracee_lacks_privilege(task->tid)) {
		tracee_repeat_exec(task->tid);
		detach(task, DSTRACE_END_PRIVILEGED);
		return false;
	}

	/*
	 * The kernel ends the events of a task that becomes undumpable, whoever has them. And PT
	 * under a new id must begin with a PSB, which only a new event gives.
	 */
	queue_forget(task);
	task->newest = NULL;
	events_close(&task->events);
	result = open_events(task, why);
	if (result) {
		report_missed(result != -EACCES
				      ? why
				      : "its program is unreadable. If that is setuid, ptrace has "
					"denied it its privilege, which the module would not");
		detach(task, DSTRACE_END_UNTRACEABLE);
		return false;
	}
	process_empty(task->process);
	mappings_read(task, true);
	start(task);
	return true;
}

/*
 * Restarts a system call that our stop interrupted. That restarts its timeout too, so each call is
 * restarted only once, or it might never time out.
 */
static void restart_call(struct task *task)
{
	if ((!task->sleeps || task->sleeps != task->restarted_sleep) &&
	    tracee_restart_call(task->tid))
		task->restarted_sleep = task->sleeps + 1;
}

static void on_signal(struct task *task, int signal)
{
	struct dstrace_log_fatal fatal = { LOG_HEADER(DSTRACE_LOG_FATAL, fatal), .signal = signal };
	bool is_fatal = task->id && !follower.ending && tracee_dumps_core(task->tid, signal);

	if (tracee_ignores(task->tid, signal))
		restart_call(task);
	moments_signal(task, signal, is_fatal);
	if (is_fatal) {
		fatal.ip = tracee_ip(task->tid);
		report_record(task, &fatal.header);
	}
}

static void resume(struct task *task)
{
	int signal = event_of(task) || task->paced ? 0 : WSTOPSIG(task->status);
	bool group_stop = event_of(task) == PTRACE_EVENT_STOP && WSTOPSIG(task->status) != SIGTRAP;

	task->waits = false;
	moments_answer_look(task);
	if (signal)
		on_signal(task, signal);
	/* A SIGCONT makes every thread report, also if none was stopped. */
	if (task->paced || (event_of(task) == PTRACE_EVENT_STOP && !group_stop && !task->listens))
		restart_call(task);
	task->listens = group_stop;
	ptrace(group_stop ? PTRACE_LISTEN : PTRACE_CONT, task->tid, NULL, (long)signal);
}

static void check_hardware(struct task *task)
{
	if (task->id && !task->cut_off && events_are_shut_out(&task->events))
		aux_restart(task, follower.driver->displaced);
}

static void answer(struct task *task)
{
	check_hardware(task);
	if (!WIFSTOPPED(task->status) || event_of(task) == PTRACE_EVENT_EXIT)
		on_exit_stop(task);
	else if ((task->id || on_new_task(task)) &&
		 (event_of(task) != PTRACE_EVENT_EXEC || on_exec(task)))
		resume(task);
}

void stops_answer(void)
{
	for (size_t i = follower.tasks.count; i--;) {
		if (follower.tasks.at[i]->waits)
			answer(follower.tasks.at[i]);
	}
}

static bool has_stop_coming(const struct task *task)
{
	return task->id && status_has_signal(task->tid, "SigPnd:", SIGSTOP) &&
	       !thread_is_dead(task->tid);
}

/* Our exit detaches them without a stop, which would make some system calls fail. */
void stops_let_go(void)
{
	bool coming = true;

	for (size_t i = 0; i < follower.tasks.count; i++) {
		struct task *task = follower.tasks.at[i];

		check_hardware(task);
		if (task->id)
			report_reason(task, DSTRACE_LOG_END, DSTRACE_END_REQUESTED, 0);
	}
	for (int waited = 0; coming && waited < DETACH_TIMEOUT_MS; waited++) {
		coming = false;
		for (size_t i = 0; i < follower.tasks.count; i++)
			coming |= has_stop_coming(follower.tasks.at[i]);
		stops_collect();
		for (size_t i = 0; i < follower.tasks.count; i++) {
			struct task *task = follower.tasks.at[i];

			if (task->waits && WIFSTOPPED(task->status))
				resume(task);
		}
		poll(NULL, 0, coming);
	}
}
