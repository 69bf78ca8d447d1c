// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/procfs.h"
#include "emu/attach_freeze.h"

/* For one thread to stop, as one in a vfork cannot; and for all attempts. */
#define STOP_PATIENCE_NS  (3 * NS_PER_SECOND)
#define WHOLE_PATIENCE_NS (20 * NS_PER_SECOND)

#define SHORTEST_NAP_NS 10000
#define LONGEST_NAP_NS	5000000

/* A stop at a system call that is not marked would become a SIGTRAP if we died. */
#define OPTIONS	     (PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC)
#define STOP_AT_CALL (SIGTRAP | 0x80)
#define OUR_TRACEES  (__WALL | __WNOTHREAD | WNOHANG)

long tracee_request(const struct tracee *thread, long request, uint64_t address, const void *data)
{
	long result = syscall(SYS_ptrace, request, (long)thread->tid, (uintptr_t)address, data);

	return result < 0 ? -errno : result;
}

int tracee_set_registers(struct tracee *thread, const struct registers *regs)
{
	thread->regs = *regs;
	return tracee_request(thread, PTRACE_SETREGS, 0, regs);
}

int tracee_get_mask(const struct tracee *thread, uint64_t *mask)
{
	return tracee_request(thread, PTRACE_GETSIGMASK, sizeof(*mask), mask);
}

int tracee_set_mask(const struct tracee *thread, uint64_t mask)
{
	return tracee_request(thread, PTRACE_SETSIGMASK, sizeof(mask), &mask);
}

int memory_read(int memory, uint64_t address, void *to, size_t size)
{
	return pread(memory, to, size, address) == (ssize_t)size ? 0 : -EFAULT;
}

int memory_write(int memory, uint64_t address, const void *from, size_t size)
{
	return pwrite(memory, from, size, address) == (ssize_t)size ? 0 : -EFAULT;
}

enum cut registers_cut(const struct registers *regs)
{
	int64_t code = regs->rax;

	return (int32_t)regs->call >= 0 && (code == CUT_IF_RESTARTING || code == CUT_ALWAYS ||
					    code == CUT_IF_UNHANDLED || code == CUT_WITH_DEADLINE)
		       ? (enum cut)code
		       : CUT_NONE;
}

/* Any stop uses up a request to halt, so that is made anew. A thread that has died is seen later.
 */
static void resume(struct tracee *thread, enum standing standing, uintptr_t signal)
{
	thread->standing = standing;
	if (standing == TRACEE_HALTING)
		tracee_request(thread, PTRACE_INTERRUPT, 0, NULL);
	tracee_request(thread, standing == TRACEE_STEPPING ? PTRACE_SYSCALL : PTRACE_CONT, 0,
		       (void *)signal);
}

void tracee_step(struct tracee *thread)
{
	resume(thread, TRACEE_STEPPING, 0);
}

void tracee_halt(struct tracee *thread)
{
	resume(thread, TRACEE_HALTING, 0);
}

static struct tracee *find(const struct freeze *freeze, pid_t tid)
{
	for_each_tracee(thread, freeze) {
		if (thread->tid == tid && thread->standing != TRACEE_GONE)
			return thread;
	}
	return NULL;
}

static bool is_running(const struct tracee *thread)
{
	return thread->standing == TRACEE_HALTING || thread->standing == TRACEE_FREE ||
	       thread->standing == TRACEE_STEPPING;
}

/* Calls such as epoll_wait() fail at any stop, though no handler has run. close() has happened. */
static void hide_interruption(struct tracee *thread)
{
	struct registers regs = thread->regs;

	if (regs.cs != CODE_64_BITS || (int32_t)regs.call < 0 || (int64_t)regs.rax != -EINTR ||
	    regs.call == SYS_close)
		return;
	regs.rax = CUT_IF_UNHANDLED;
	tracee_set_registers(thread, &regs);
}

/* Whether it stays stopped. A signal is not taken from the kernel, so it outlives us. */
static bool take_stop(struct tracee *thread, int status)
{
	bool is_held = status >> 8 == PTRACE_EVENT_STOP;
	siginfo_t info;

	if (!is_held && status != STOP_AT_CALL) {
		resume(thread, thread->standing, status);
		return false;
	}
	if (is_held && thread->standing != TRACEE_HALTING) {
		resume(thread, thread->standing, 0);
		return false;
	}
	if (tracee_request(thread, PTRACE_GETREGS, 0, &thread->regs))
		return false;
	if (is_held)
		hide_interruption(thread);
	waitid(P_PID, thread->tid, &info, WSTOPPED | OUR_TRACEES);
	thread->standing = is_held ? TRACEE_HELD : TRACEE_AT_CALL;
	return true;
}

/* A first thread that ends before the others is not reported. */
static struct tracee *find_dead(const struct freeze *freeze)
{
	for_each_tracee(thread, freeze) {
		if (is_running(thread) && thread_is_dead(thread->tid)) {
			thread->standing = TRACEE_GONE;
			return thread;
		}
	}
	return NULL;
}

static void nap(long ns)
{
	nanosleep(&(struct timespec){ ns / NS_PER_SECOND, ns % NS_PER_SECOND }, NULL);
}

static long pause_after(int64_t waited)
{
	return MIN(SHORTEST_NAP_NS + waited / 4, LONGEST_NAP_NS);
}

/* Returns whether there was any of @tid, or with 0 of any thread. @changed may then be NULL. */
static int take_news(struct freeze *freeze, pid_t tid, struct tracee **changed)
{
	siginfo_t info = {};

	*changed = NULL;
	if (waitid(tid ? P_PID : P_ALL, tid, &info, WEXITED | WSTOPPED | WNOWAIT | OUR_TRACEES) ||
	    !info.si_pid)
		return false;
	*changed = find(freeze, info.si_pid);
	if (info.si_code == CLD_TRAPPED) {
		if (!*changed || info.si_status >> 8 == PTRACE_EVENT_EXEC)
			return -EAGAIN;
		if (!take_stop(*changed, info.si_status))
			*changed = NULL;
		return true;
	}
	/* The status of the process is for its parent. */
	if (info.si_pid == freeze->pid)
		return -ESRCH;
	waitid(P_PID, info.si_pid, &info, WEXITED | OUR_TRACEES);
	if (*changed)
		(*changed)->standing = TRACEE_GONE;
	return true;
}

static int wait_for_change(struct freeze *freeze, pid_t tid, struct tracee **changed)
{
	for (int64_t waited = 0; waited < STOP_PATIENCE_NS;) {
		int result = take_news(freeze, tid, changed);

		if (!result && pause_after(waited) == LONGEST_NAP_NS)
			*changed = find_dead(freeze);
		if (result < 0 || *changed)
			return MIN(result, 0);
		if (!result) {
			nap(pause_after(waited));
			waited += pause_after(waited);
		}
	}
	return -EAGAIN;
}

int freeze_wait(struct freeze *freeze, struct tracee **changed)
{
	return wait_for_change(freeze, 0, changed);
}

int freeze_wait_for(struct freeze *freeze, struct tracee *thread)
{
	struct tracee *changed;

	return wait_for_change(freeze, thread->tid, &changed)
		       ?: thread->standing == TRACEE_GONE ? -ESRCH
							  : 0;
}

/* Returns whether it has. */
static int seize(struct freeze *freeze, pid_t tid)
{
	struct tracee thread = { .tid = tid, .standing = TRACEE_HALTING };
	long result;

	freeze->is_seizing = true;
	result = tracee_request(&thread, PTRACE_SEIZE, 0, (void *)OPTIONS);
	freeze->is_seizing = false;
	if (result == -ESRCH || (result && thread_is_dead(tid)))
		return false;
	/* One of ours has made an exec, and has a new id. */
	if (result)
		return read_status_number(tid, "TracerPid:") == gettid() ? -EAGAIN : FREEZE_DENIED;
	if (!array_add(&freeze->threads, thread))
		return -ENOMEM;
	tracee_request(&thread, PTRACE_INTERRUPT, 0, NULL);
	return true;
}

static int hold_seized(struct freeze *freeze)
{
	struct tracee *changed;
	size_t kept = 0;

	for_each_tracee(thread, freeze) {
		while (is_running(thread)) {
			int result = freeze_wait(freeze, &changed);

			if (result)
				return result;
			if (!changed->was_held)
				changed->first_cut = registers_cut(&changed->regs);
			changed->was_held = true;
		}
	}
	for_each_tracee(thread, freeze) {
		if (thread->standing != TRACEE_GONE)
			freeze->threads.at[kept++] = *thread;
	}
	freeze->threads.count = kept;
	return 0;
}

/* Returns whether there may be more. A listing can skip a thread while others exit. */
static int seize_listed(struct freeze *freeze, id_list *tids)
{
	int result = list_threads(freeze->pid, tids);
	bool more = read_status_number(freeze->pid, "Threads:") != (int64_t)tids->count;

	for (size_t i = 0; i < tids->count && result >= 0; i++) {
		pid_t tid = tids->at[i];

		if (find(freeze, tid) || thread_is_io_worker(tid))
			continue;
		result = seize(freeze, tid);
		/* One that has ended meanwhile may have made another. */
		more |= result || tid != freeze->pid;
	}
	return result < 0 ? result : more;
}

int freeze_all(struct freeze *freeze)
{
	int64_t since = clock_in_ns(CLOCK_MONOTONIC);
	id_list tids = {};
	int more, result;

	do {
		more = seize_listed(freeze, &tids);
		result = hold_seized(freeze) ?: MIN(more, 0);
		/* A debugger keeps a dead thread in the list until it has looked at it. */
		if (!result && more && clock_in_ns(CLOCK_MONOTONIC) - since > WHOLE_PATIENCE_NS)
			result = -EAGAIN;
	} while (!result && more);
	free(tids.at);
	if (result || !freeze->threads.count)
		return result
			       ?: thread_is_dead(freeze->pid) &&
					  read_status_number(freeze->pid, "Threads:") <= 1
				  ? -ESRCH
				  : -EAGAIN;
	if (freeze->memory < 0)
		freeze->memory = open_memory(freeze->threads.at[0].tid, O_RDWR);
	return freeze->memory < 0 ? FREEZE_DENIED : 0;
}

int freeze_run_until(struct freeze *freeze, const pid_t *word, pid_t value)
{
	int64_t since = clock_in_ns(CLOCK_MONOTONIC), waited = 0;
	struct tracee *changed;

	for_each_tracee(thread, freeze)
		resume(thread, TRACEE_FREE, 0);
	while (__atomic_load_n(word, __ATOMIC_SEQ_CST) != value && waited < STOP_PATIENCE_NS) {
		int result = take_news(freeze, 0, &changed);

		if (result < 0)
			return result;
		if (result)
			since = clock_in_ns(CLOCK_MONOTONIC);
		else
			nap(pause_after(waited));
		waited = clock_in_ns(CLOCK_MONOTONIC) - since;
	}
	for_each_tracee(thread, freeze) {
		if (thread->standing != TRACEE_FREE)
			continue;
		thread->standing = TRACEE_HALTING;
		tracee_request(thread, PTRACE_INTERRUPT, 0, NULL);
	}
	return freeze_all(freeze);
}

struct attempt {
	struct freeze freeze;
	frozen_work *work;
	void *context;
	pid_t tracer;
	int result;
};

static void *run_attempt(void *argument)
{
	struct attempt *attempt = argument;

	attempt->tracer = gettid();
	prctl(PR_SET_TIMERSLACK, 1L);
	attempt->result =
		freeze_all(&attempt->freeze) ?: attempt->work(&attempt->freeze, attempt->context);
	return NULL;
}

/* An exec waits until the threads that it has killed are reaped, and PTRACE_SEIZE waits for it. */
static void reap_threads(const struct freeze *freeze)
{
	pid_t pid = freeze->pid;
	id_list tids = {};
	siginfo_t info;

	if (freeze->is_seizing)
		list_threads(pid, &tids);
	for (size_t i = 0; i < tids.count; i++) {
		if (tids.at[i] != pid && thread_is_dead(tids.at[i]))
			waitid(P_PID, tids.at[i], &info, WEXITED | WNOHANG | __WALL);
	}
	free(tids.at);
}

static int make_attempt(struct attempt *attempt)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t all;
	int code;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	code = pthread_attr_setsigmask_np(&attributes, &all)
		       ?: pthread_create(&thread, &attributes, run_attempt, attempt);
	pthread_attr_destroy(&attributes);
	if (code)
		return -ENOMEM;
	for (;; reap_threads(&attempt->freeze)) {
		int64_t until = clock_in_ns(CLOCK_REALTIME) + NS_PER_SECOND / 10;

		if (!pthread_timedjoin_np(
			    thread, NULL,
			    &(struct timespec){ until / NS_PER_SECOND, until % NS_PER_SECOND }))
			break;
	}
	/* It lets go of its tracees a moment later. */
	while (!thread_is_dead(attempt->tracer))
		nap(SHORTEST_NAP_NS);
	free(attempt->freeze.threads.at);
	if (attempt->freeze.memory >= 0)
		close(attempt->freeze.memory);
	return attempt->result;
}

int freeze_once(pid_t pid, frozen_work *work, void *context)
{
	return make_attempt(&(struct attempt){ { .pid = pid, .memory = -1 }, work, context, 0, 0 });
}

int freeze_process(pid_t pid, frozen_work *work, void *context)
{
	int64_t since = clock_in_ns(CLOCK_MONOTONIC);

	for (;;) {
		int result = freeze_once(pid, work, context);
		int64_t spent = clock_in_ns(CLOCK_MONOTONIC) - since;

		if (result != -EAGAIN || spent > WHOLE_PATIENCE_NS)
			return result;
		nap(MIN(spent / 2, NS_PER_SECOND));
	}
}
