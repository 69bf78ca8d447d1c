// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "terminal.h"

#define BAR_COLUMNS   30
#define BAR_DELAY_MS  500
#define BAR_PERIOD_MS 100

static enum {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER
} color;

static bool no_pager;
static pid_t pager;

static struct {
	uint64_t due_ms; /* 0 if there is to be no bar */
	bool drawn;
} bar;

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

static bool is_capable_terminal(int fd)
{
	const char *type = getenv("TERM");

	return isatty(fd) && type && strcmp(type, "dumb") != 0;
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

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

void progress_begin(int fd)
{
	struct stat status;
	bool shared = fd >= 0 && (isatty(fd) || fstat(fd, &status) || S_ISFIFO(status.st_mode));

	bar.due_ms = !shared && is_capable_terminal(STDERR_FILENO) ? now_ms() + BAR_DELAY_MS : 0;
}

void progress_update(const struct dstrace_cursor *cursor)
{
	char filled[BAR_COLUMNS + 1] = "";
	double done;

	if (!bar.due_ms || now_ms() < bar.due_ms)
		return;
	done = dstrace_cursor_progress(cursor);
	memset(filled, '#', (size_t)(done * BAR_COLUMNS));
	(void)fprintf(stderr, "\rdstrace: reading [%-*s] %3d%%", BAR_COLUMNS, filled,
		      (int)(done * 100));
	bar.due_ms = now_ms() + BAR_PERIOD_MS;
	bar.drawn = true;
}

void progress_callback(void *context __attribute__((unused)), const struct dstrace_cursor *cursor)
{
	progress_update(cursor);
}

void progress_clear(void)
{
	if (bar.drawn)
		(void)fputs("\r\033[K", stderr);
	bar.drawn = false;
}
