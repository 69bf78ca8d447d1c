// SPDX-License-Identifier: GPL-2.0
/* The loop that polls the recorder and a signalfd, forwards signals and reaps the command. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/clock.h"
#include "descendants.h"
#include "supervisor.h"

#define TICK_MS 1000

/* How long a command may take to end after a signal. */
#define GRACE_MS 1000

/* No ring is read during a tick, so wait 4 times its length: ticks take a fifth at most. */
#define TICK_REST 4

static const int forwarded[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };

/* glibc handles this one in any process that has made a thread, and its sigaction() refuses it. */
#define SIGNAL_OF_THREADS 33

static void swap_threads_action(const unsigned long *action, unsigned long *old)
{
	syscall(SYS_rt_sigaction, SIGNAL_OF_THREADS, action, old, sizeof(uint64_t));
}

bool supervisor_begin(struct supervisor *supervisor)
{
	/* Were SIGCHLD ignored, the child's status would be thrown away. */
	static const struct sigaction by_default = { .sa_handler = SIG_DFL };
	sigset_t mask;

	sigemptyset(&mask);
	sigaddset(&mask, SIGCHLD);
	for (size_t i = 0; i < sizeof(forwarded) / sizeof(forwarded[0]); i++)
		sigaddset(&mask, forwarded[i]);
	supervisor->signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (supervisor->signals < 0) {
		cli_message("cannot watch for signals: %s", strerror(errno));
		return false;
	}

	/* A write that fails should give an error, and not kill us. */
	sigaddset(&mask, SIGPIPE);
	sigaddset(&mask, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &mask, &supervisor->original_mask);
	sigaction(SIGCHLD, &by_default, &supervisor->original_sigchld);
	swap_threads_action(NULL, supervisor->original_threads_action);
	return true;
}

void supervisor_restore_signals(const struct supervisor *supervisor)
{
	sigaction(SIGCHLD, &supervisor->original_sigchld, NULL);
	swap_threads_action(supervisor->original_threads_action, NULL);
	sigprocmask(SIG_SETMASK, &supervisor->original_mask, NULL);
}

static bool is_foreground_job(void)
{
	int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool foreground = terminal >= 0 && tcgetpgrp(terminal) == getpid() && getsid(0) != getpid();

	if (terminal >= 0)
		close(terminal);
	return foreground;
}

static void check_child(struct supervisor *supervisor)
{
	int status;

	while (!supervisor->done && waitpid(supervisor->child, &status, WNOHANG | WUNTRACED) > 0) {
		supervisor->done = !WIFSTOPPED(status);
		supervisor->child_status = status;

		/* The shell waits for us, so when the command suspends itself we must too. */
		if (!supervisor->done && WSTOPSIG(status) == SIGTSTP && is_foreground_job()) {
			raise(SIGTSTP);
			kill(supervisor->child, SIGCONT);
		}
	}
}

/*
 * A signal from the terminal, or from the child to its process group, has reached the child
 * already. Only the others are forwarded.
 */
static bool must_forward(const struct supervisor *supervisor, const struct signalfd_siginfo *info)
{
	return supervisor->child && !supervisor->done && info->ssi_code <= 0 &&
	       (pid_t)info->ssi_pid != supervisor->child;
}

static void take_signal(struct supervisor *supervisor, const struct signalfd_siginfo *info)
{
	bool forward = must_forward(supervisor, info);
	int signal = info->ssi_signo;

	if (!supervisor->child)
		supervisor->done = true;
	if (supervisor_asks_to_end(signal))
		supervisor->ended_by = signal;
	if (supervisor->outlived && !supervisor->interrupt &&
	    (signal == SIGINT || signal == SIGTERM)) {
		supervisor->interrupt = signal;
		supervisor->unsent = forward ? signal : 0;
		supervisor->must_look = true;
	} else if (forward && signal != supervisor->unsent) {
		kill(supervisor->child, signal);
	}
}

static void take_signals(struct supervisor *supervisor)
{
	struct signalfd_siginfo info;

	while (read(supervisor->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo != SIGCHLD)
			take_signal(supervisor, &info);
		else if (supervisor->child)
			check_child(supervisor);
	}
}

/* Calls tick() if it is due. Returns the timeout for poll(). */
static int tick(struct supervisor *supervisor)
{
	int64_t start = now_ms(CLOCK_MONOTONIC), end;

	if (!supervisor->tick)
		return -1;
	if (start < supervisor->next_tick_ms)
		return supervisor->next_tick_ms - start;
	if (supervisor->next_tick_ms)
		supervisor->tick(supervisor->context);
	end = now_ms(CLOCK_MONOTONIC);
	supervisor->next_tick_ms = end + TICK_MS + TICK_REST * (end - start);
	return 0;
}

/* Cuts the timeout for poll(), which may be -1, so that it returns by the time @due_ms. */
static int sooner(int timeout, int64_t due_ms)
{
	int64_t left = MAX(due_ms - now_ms(CLOCK_MONOTONIC), 0);

	return MIN(left, timeout < 0 ? INT_MAX : timeout);
}

/* The look comes first, since the signal may kill the child. */
static int look_and_forward(struct supervisor *supervisor, struct dstrace_recorder *recorder,
			    struct dstrace_writer *writer, struct dstrace_error *error)
{
	int result = supervisor->traces_cpus ? 0 : dstrace_recorder_look(recorder, writer, error);

	if (supervisor->unsent && !supervisor->done)
		kill(supervisor->child, supervisor->unsent);
	supervisor->unsent = 0;
	supervisor->must_look = false;
	supervisor->interrupt_ms = now_ms(CLOCK_MONOTONIC);
	return result;
}

static int pump(struct supervisor *supervisor, struct dstrace_recorder *recorder,
		struct dstrace_writer *writer, struct dstrace_error *error)
{
	int64_t deadline = now_ms(CLOCK_MONOTONIC) + supervisor->timeout_ms;
	struct pollfd polled[] = {
		{ supervisor->signals, POLLIN, 0 },
		{ dstrace_recorder_fd(recorder), POLLIN, 0 },
	};

	for (;;) {
		int result = dstrace_recorder_pump(recorder, writer, error), timeout;
		const struct dstrace_recorder_status *status = dstrace_recorder_status(recorder);

		if (result || status->no_room || (!supervisor->child && !status->live))
			return result;
		timeout = tick(supervisor);
		if (supervisor->timeout_ms)
			timeout = sooner(timeout, deadline);
		if (supervisor->interrupt)
			timeout = sooner(timeout, supervisor->interrupt_ms + GRACE_MS);
		if (poll(polled, 2, timeout) > 0 && polled[0].revents)
			take_signals(supervisor);
		supervisor->timed_out = !supervisor->done && !supervisor->must_look &&
					supervisor->timeout_ms &&
					now_ms(CLOCK_MONOTONIC) >= deadline;
		if (supervisor->must_look || supervisor->timed_out)
			result = look_and_forward(supervisor, recorder, writer, error);
		if (result || supervisor->done || supervisor->timed_out)
			return result;
		if (supervisor->interrupt &&
		    now_ms(CLOCK_MONOTONIC) >= supervisor->interrupt_ms + GRACE_MS) {
			/* By now the ring may have lost what led to the first look. */
			result = dstrace_recorder_look(recorder, writer, error);
			/* The command may have ended during the look. */
			take_signals(supervisor);
			if (result || supervisor->done)
				return result;
			supervisor->outlived(supervisor->context);
			supervisor->interrupt = 0;
		}
	}
}

int supervisor_pump(struct supervisor *supervisor, struct dstrace_recorder *recorder,
		    struct dstrace_writer *writer, struct dstrace_error *error)
{
	int result = pump(supervisor, recorder, writer, error);

	/* There is nothing to look at any more, so signals are forwarded at once. */
	supervisor->outlived = NULL;
	return result;
}

int supervisor_exit_status(struct supervisor *supervisor)
{
	struct pollfd polled = { supervisor->signals, POLLIN, 0 };

	if (!supervisor->child)
		return EXIT_SUCCESS;
	if (supervisor->timed_out)
		descendants_end(supervisor->child, GRACE_MS);
	while (!supervisor->done) {
		poll(&polled, 1, -1);
		take_signals(supervisor);
	}
	if (supervisor->timed_out)
		return EXIT_TIMED_OUT;
	return WIFSIGNALED(supervisor->child_status) ? 128 + WTERMSIG(supervisor->child_status)
						     : WEXITSTATUS(supervisor->child_status);
}
