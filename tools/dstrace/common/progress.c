// SPDX-License-Identifier: GPL-2.0
/* Draws the progress bar, and takes it off the screen. */
#include <stdio.h>
#include <sys/stat.h>

#include "clock.h"
#include "progress.h"
#include "tty.h"

#define BAR_COLUMNS   30
#define BAR_DELAY_MS  500
#define BAR_PERIOD_MS 100

static struct {
	int64_t due_ms;	    /* 0 if there is to be no bar */
	_Atomic bool drawn; /* a thread that decodes may fetch a file */
} bar;

void progress_begin(int fd)
{
	struct stat status;
	bool shared = fd >= 0 && (isatty(fd) || fstat(fd, &status) || S_ISFIFO(status.st_mode));

	bar.due_ms = !shared && is_capable_terminal(STDERR_FILENO)
			     ? now_ms(CLOCK_MONOTONIC_COARSE) + BAR_DELAY_MS
			     : 0;
}

static void draw(const char *verb, double done)
{
	char filled[BAR_COLUMNS + 1] = "";

	memset(filled, '#', (size_t)(done * BAR_COLUMNS));
	(void)fprintf(stderr, "\rdstrace: %s [%-*s] %3d%%", verb, BAR_COLUMNS, filled,
		      (int)(done * 100));
	bar.drawn = true;
}

void progress_update(const struct dstrace_cursor *cursor)
{
	if (!bar.due_ms || now_ms(CLOCK_MONOTONIC_COARSE) < bar.due_ms)
		return;
	draw("reading", dstrace_cursor_progress(cursor));
	bar.due_ms = now_ms(CLOCK_MONOTONIC_COARSE) + BAR_PERIOD_MS;
}

void progress_fetching(uint64_t bytes, uint64_t total)
{
	static int64_t due_ms;

	if ((bar.drawn && now_ms(CLOCK_MONOTONIC_COARSE) < due_ms) ||
	    !is_capable_terminal(STDERR_FILENO))
		return;
	if (total && bytes <= total)
		draw("fetching", (double)bytes / (double)total);
	else
		(void)fprintf(stderr, "\rdstrace: fetching, %.1f MiB", (double)bytes / (1 << 20));
	(void)fputs("\033[K", stderr);
	bar.drawn = true;
	due_ms = now_ms(CLOCK_MONOTONIC_COARSE) + BAR_PERIOD_MS;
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
