/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names come from traced programs and may hold any byte. Each function writes a
 * safe form of @text at @to, with no final NUL, and returns its end.
 */
#ifndef ESCAPE_H
#define ESCAPE_H

/* The most that @length bytes can become. */
#define ESCAPED_SIZE(length) (6 * (length) + 2)

/* Control characters and invalid UTF-8 become \xNN. */
char *escape_for_terminal(char *to, const char *text);

/* A JSON string, with its quotes. Invalid UTF-8 becomes U+FFFD. */
char *escape_for_json(char *to, const char *text);

#endif
