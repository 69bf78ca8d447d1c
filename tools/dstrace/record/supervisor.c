// SPDX-License-Identifier: GPL-2.0
/* The loop that polls the recorder and a signalfd, forwards signals and reaps the command. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/clock.h"
#include "supervisor.h"

#define TICK_MS 1000

/* No ring is read during a tick, so wait 4 times its length: ticks take a fifth at most. */
#define TICK_REST 4

static const int forwarded[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };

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
	return true;
}

void supervisor_restore_signals(const struct supervisor *supervisor)
{
	sigaction(SIGCHLD, &supervisor->original_sigchld, NULL);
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

static void take_signals(struct supervisor *supervisor)
{
	struct signalfd_siginfo info;

	while (read(supervisor->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			if (supervisor->child)
				check_child(supervisor);
		} else if (!supervisor->child) {
			supervisor->done = true;
		} else if (!supervisor->done && info.ssi_code <= 0 &&
			   (pid_t)info.ssi_pid != supervisor->child) {
			/*
			 * A signal from the terminal, or from the child to its process group,
			 * has reached the child already. Forward only the others.
			 */
			kill(supervisor->child, info.ssi_signo);
		}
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

int supervisor_pump(struct supervisor *supervisor, struct dstrace_recorder *recorder,
		    struct dstrace_writer *writer, struct dstrace_error *error)
{
	struct pollfd polled[] = {
		{ supervisor->signals, POLLIN, 0 },
		{ dstrace_recorder_fd(recorder), POLLIN, 0 },
	};

	for (;;) {
		int result = dstrace_recorder_pump(recorder, writer, error);
		const struct dstrace_recorder_status *status = dstrace_recorder_status(recorder);

		if (result || status->no_room || (!supervisor->child && !status->live))
			return result;
		if (poll(polled, 2, tick(supervisor)) > 0 && polled[0].revents)
			take_signals(supervisor);
		if (supervisor->done)
			return 0;
	}
}

int supervisor_exit_status(struct supervisor *supervisor)
{
	struct pollfd polled = { supervisor->signals, POLLIN, 0 };

	if (!supervisor->child)
		return EXIT_SUCCESS;
	while (!supervisor->done) {
		poll(&polled, 1, -1);
		take_signals(supervisor);
	}
	return WIFSIGNALED(supervisor->child_status) ? 128 + WTERMSIG(supervisor->child_status)
						     : WEXITSTATUS(supervisor->child_status);
}
