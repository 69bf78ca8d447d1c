// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/cli.h"
#include "supervisor.h"

#define TICK_MS 1000

/* Ticks hold up the pump, so they get about a fifth of the time at most. */
#define TICK_REST 4

static const int passed_on[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };

bool watch_begin(struct watch *watch)
{
	/* Were SIGCHLD ignored, the child's status would be thrown away. */
	static const struct sigaction by_default = { .sa_handler = SIG_DFL };
	sigset_t mask;

	sigemptyset(&mask);
	sigaddset(&mask, SIGCHLD);
	for (size_t i = 0; i < sizeof(passed_on) / sizeof(passed_on[0]); i++)
		sigaddset(&mask, passed_on[i]);
	watch->signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (watch->signals < 0) {
		cli_message("cannot watch for signals: %s", strerror(errno));
		return false;
	}

	/* A write that fails should give an error, and not kill us. */
	sigaddset(&mask, SIGPIPE);
	sigaddset(&mask, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &mask, &watch->first_mask);
	sigaction(SIGCHLD, &by_default, &watch->first_sigchld);
	return true;
}

void watch_restore_signals(const struct watch *watch)
{
	sigaction(SIGCHLD, &watch->first_sigchld, NULL);
	sigprocmask(SIG_SETMASK, &watch->first_mask, NULL);
}

static bool is_foreground_job(void)
{
	int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool foreground = terminal >= 0 && tcgetpgrp(terminal) == getpid() && getsid(0) != getpid();

	if (terminal >= 0)
		close(terminal);
	return foreground;
}

static void check_child(struct watch *watch)
{
	int status;

	while (!watch->over && waitpid(watch->child, &status, WNOHANG | WUNTRACED) > 0) {
		watch->over = !WIFSTOPPED(status);
		watch->child_status = status;

		/* A program that suspends itself wants its shell back, and that waits for us. */
		if (!watch->over && WSTOPSIG(status) == SIGTSTP && is_foreground_job()) {
			raise(SIGTSTP);
			kill(watch->child, SIGCONT);
		}
	}
}

static void take_signals(struct watch *watch)
{
	struct signalfd_siginfo info;

	while (read(watch->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			if (watch->child)
				check_child(watch);
		} else if (!watch->child) {
			watch->over = true;
		} else if (!watch->over && info.ssi_code <= 0 &&
			   (pid_t)info.ssi_pid != watch->child) {
			/* What the terminal or the child sends to our group, the child has too. */
			kill(watch->child, info.ssi_signo);
		}
	}
}

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Ticks if it is time to. Returns the timeout for poll(). */
static int tick(struct watch *watch)
{
	int64_t start = now_ms(), end;

	if (!watch->tick)
		return -1;
	if (start < watch->next_tick_ms)
		return watch->next_tick_ms - start;
	if (watch->next_tick_ms)
		watch->tick(watch->context);
	end = now_ms();
	watch->next_tick_ms = end + TICK_MS + TICK_REST * (end - start);
	return 0;
}

int watch_pump(struct watch *watch, struct dstrace_recorder *recorder,
	       struct dstrace_writer *writer, struct dstrace_error *error)
{
	struct pollfd watched[] = {
		{ watch->signals, POLLIN, 0 },
		{ dstrace_recorder_fd(recorder), POLLIN, 0 },
	};

	for (;;) {
		int result = dstrace_recorder_pump(recorder, writer, error);

		if (result || (!watch->child && !dstrace_recorder_status(recorder)->live))
			return result;
		if (poll(watched, 2, tick(watch)) > 0 && watched[0].revents)
			take_signals(watch);
		if (watch->over)
			return 0;
	}
}

int watch_exit_status(struct watch *watch)
{
	struct pollfd watched = { watch->signals, POLLIN, 0 };

	if (!watch->child)
		return EXIT_SUCCESS;
	while (!watch->over) {
		poll(&watched, 1, -1);
		take_signals(watch);
	}
	return WIFSIGNALED(watch->child_status) ? 128 + WTERMSIG(watch->child_status)
						: WEXITSTATUS(watch->child_status);
}
