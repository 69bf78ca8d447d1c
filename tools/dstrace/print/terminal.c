// SPDX-License-Identifier: GPL-2.0
/* Decides on colour from --color and the environment, and starts the pager. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/progress.h"
#include "common/tty.h"
#include "terminal.h"

static enum {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER
} color;

static bool no_pager;
static pid_t pager;

bool terminal_option(int option, const char *argument)
{
	if (option == TERMINAL_NO_PAGER)
		no_pager = true;
	else if (option != TERMINAL_COLOR)
		return false;
	else if (!strcmp(argument, "auto"))
		color = COLOR_AUTO;
	else if (!strcmp(argument, "always"))
		color = COLOR_ALWAYS;
	else if (!strcmp(argument, "never"))
		color = COLOR_NEVER;
	else
		cli_usage_error("--color takes auto, always or never, not '%s'", argument);
	return true;
}

const struct palette *terminal_palette(int fd)
{
	static const struct palette none = { "", "", "", "", "", "" };
	static const struct palette colors = {
		.heading = "\033[1m",
		.function = "\033[33m",
		.place = "\033[32m",
		.note = "\033[36m",
		.alarm = "\033[1;31m",
		.plain = "\033[m",
	};
	const char *refused = getenv("NO_COLOR");

	if (color != COLOR_AUTO)
		return color == COLOR_ALWAYS ? &colors : &none;
	if (refused && *refused)
		return &none;
	return is_capable_terminal(fd) || (pager && fd == STDOUT_FILENO) ? &colors : &none;
}

static void wait_for_pager(void)
{
	(void)fflush(stdout);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	(void)TEMP_FAILURE_RETRY(waitpid(pager, NULL, 0));
}

/* The pager outlives Ctrl-C, and the shell must not get the terminal back before it ends. */
static void on_interrupt(int number)
{
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	waitpid(pager, NULL, 0);
	_exit(128 + number);
}

static void start_pager(char *command)
{
	/* A pager that is not installed must not swallow the output. */
	char *argv[] = { "sh", "-c", "trap : INT; eval \"$0\"; [ $? != 127 ] || exec cat", command,
			 NULL };
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return;
	/* Leave at once if it all fits, pass colours, cut long lines and keep the screen. */
	setenv("LESS", "FRSX", false);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
	if (!posix_spawn(&pager, "/bin/sh", &actions, NULL, argv, environ)) {
		dup2(ends[1], STDOUT_FILENO);
		if (isatty(STDERR_FILENO))
			dup2(ends[1], STDERR_FILENO);
		(void)atexit(wait_for_pager);
		(void)signal(SIGINT, on_interrupt);
	}
	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
	close(ends[1]);
}

void terminal_begin_output(void)
{
	char *command = getenv("DSTRACE_PAGER") ?: getenv("PAGER") ?: "less 2>/dev/null";

	progress_clear();
	if (!no_pager && !pager && *command && is_capable_terminal(STDOUT_FILENO))
		start_pager(command);
	(void)signal(SIGPIPE, SIG_IGN);
}
