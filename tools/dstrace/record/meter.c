// SPDX-License-Identifier: GPL-2.0
/*
 * The traced program shares the terminal. So the meter is at the right edge of the cursor's line,
 * and puts the cursor back: it adds no line, and leaves a prompt or an unfinished line alone.
 */
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "common/clock.h"
#include "common/tty.h"
#include "meter.h"

#define METER_COLUMNS 34
#define USUAL_COLUMNS 80

/* Saves the cursor, goes to a column, prints up to the end of the line, and comes back. */
#define AT_COLUMN "\0337\033[%dG%*s\033[K\0338"

bool meter_begin(struct meter *meter)
{
	*meter = (struct meter){ .time_ms = now_ms(CLOCK_MONOTONIC) };
	return is_capable_terminal(STDERR_FILENO);
}

/* Not from the background, over an editor or a pager, or while Ctrl-S would hold us up. */
static bool may_draw(void)
{
	struct pollfd terminal = { STDERR_FILENO, POLLOUT, 0 };
	struct termios modes;

	return tcgetpgrp(STDERR_FILENO) == getpgrp() && !tcgetattr(STDERR_FILENO, &modes) &&
	       (modes.c_lflag & ICANON) && poll(&terminal, 1, 0) > 0;
}

static void print_size(char *text, size_t size, uint64_t bytes)
{
	const char *unit = "KMGTPE";

	for (; bytes >= 1000 << 10; bytes >>= 10)
		unit++;
	(void)snprintf(text, size, "%.1f %ciB", bytes / 1024.0, *unit);
}

void meter_update(struct meter *meter, uint64_t bytes)
{
	int64_t now = now_ms(CLOCK_MONOTONIC);
	struct winsize window = { 0 };
	char size[16], rate[16], text[64];
	int columns;

	print_size(size, sizeof(size), bytes);
	print_size(rate, sizeof(rate), 1000 * (bytes - meter->bytes) / (now - meter->time_ms + 1));
	meter->bytes = bytes;
	meter->time_ms = now;
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	columns = window.ws_col ?: USUAL_COLUMNS;
	if (columns <= METER_COLUMNS || !may_draw())
		return;
	(void)snprintf(text, sizeof(text), "[dstrace: %s, %s/s]", size, rate);
	meter->column = columns - METER_COLUMNS;
	(void)fprintf(stderr, AT_COLUMN, meter->column, METER_COLUMNS, text);
}

void meter_clear(struct meter *meter)
{
	if (meter->column && may_draw())
		(void)fprintf(stderr, AT_COLUMN, meter->column, 0, "");
	meter->column = 0;
}
