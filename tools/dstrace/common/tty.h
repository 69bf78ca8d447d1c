/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a descriptor is a terminal that understands escape sequences. */
#ifndef TTY_H
#define TTY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline bool is_capable_terminal(int fd)
{
	const char *type = getenv("TERM");

	return isatty(fd) && type && strcmp(type, "dumb") != 0;
}

#endif
