/* SPDX-License-Identifier: GPL-2.0 */
/* What a command does only for a person at a terminal: colour and a pager. */
#ifndef TERMINAL_H
#define TERMINAL_H

#include "common/cli.h"

enum {
	TERMINAL_COLOR = 512,
	TERMINAL_NO_PAGER,
};

/* clang-format off */
#define TERMINAL_OPTIONS \
	{ "color", required_argument, NULL, TERMINAL_COLOR }, \
	{ "no-pager", no_argument, NULL, TERMINAL_NO_PAGER }

#define TERMINAL_HELP \
	"  --color WHEN       auto (on a terminal, unless NO_COLOR is set), always or never\n" \
	"  --no-pager         on a terminal, do not start $DSTRACE_PAGER, $PAGER or less\n"
/* clang-format on */

/* Escape sequences, which are all empty where there is no colour. */
struct palette {
	const char *heading;
	const char *function;
	const char *place; /* a source file and line */
	const char *note;
	const char *alarm; /* a gap, or a doubt */
	const char *plain; /* ends each of the others */
};

/* False if @option is none of TERMINAL_OPTIONS. A bad @argument is a usage error. */
bool terminal_option(int option, const char *argument);

const struct palette *terminal_palette(int fd);

/*
 * Call it before printing. It sends a terminal's standard output through a pager, for which
 * exit() waits. From here on a closed pipe is EPIPE, which callers take for a quiet end.
 */
void terminal_begin_output(void);

#endif
