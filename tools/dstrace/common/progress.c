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
	int64_t due_ms; /* 0 if there is to be no bar */
	bool drawn;
} bar;

void progress_begin(int fd)
{
	struct stat status;
	bool shared = fd >= 0 && (isatty(fd) || fstat(fd, &status) || S_ISFIFO(status.st_mode));

	bar.due_ms = !shared && is_capable_terminal(STDERR_FILENO)
			     ? now_ms(CLOCK_MONOTONIC_COARSE) + BAR_DELAY_MS
			     : 0;
}

void progress_update(const struct dstrace_cursor *cursor)
{
	char filled[BAR_COLUMNS + 1] = "";
	double done;

	if (!bar.due_ms || now_ms(CLOCK_MONOTONIC_COARSE) < bar.due_ms)
		return;
	done = dstrace_cursor_progress(cursor);
	memset(filled, '#', (size_t)(done * BAR_COLUMNS));
	(void)fprintf(stderr, "\rdstrace: reading [%-*s] %3d%%", BAR_COLUMNS, filled,
		      (int)(done * 100));
	bar.due_ms = now_ms(CLOCK_MONOTONIC_COARSE) + BAR_PERIOD_MS;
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
