/* SPDX-License-Identifier: GPL-2.0 */
/* Names and source text, made short enough for a line that has several. */
#ifndef NAMES_H
#define NAMES_H

#include "print/labels.h"

/* For the result of any of these, and a NUL. */
#define NAME_ROOM (ESCAPED_SIZE(128) + 32)

/*
 * Writes @function without its parameters, return type and template arguments, and safe for a
 * terminal. Its start is cut if it is longer than @most, which is at most 100. Returns the end.
 */
char *put_brief_name(char *to, const char *function, size_t most);

/* The same for @address, by its function, or else by its file and offset. */
char *put_brief_location(char *to, const struct dstrace_location *location, uint64_t address,
			 size_t most);

/* The start of @text, safe for a terminal, with dots if it is longer than @most. */
char *put_clipped(char *to, const char *text, size_t most);

/* Writes "name.c:12" and a NUL. */
void put_file_and_line(char *to, const char *file, unsigned int line);

#endif
