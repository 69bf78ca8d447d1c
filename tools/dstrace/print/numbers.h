/* SPDX-License-Identifier: GPL-2.0 */
/* Counts and durations, written for a person. */
#ifndef NUMBERS_H
#define NUMBERS_H

#include <stdint.h>

#define COUNT_ROOM    27
#define DURATION_ROOM 32

/* Writes "1,204" and a NUL. Returns @text. */
char *format_count(char text[COUNT_ROOM], uint64_t count);

/* Writes "1.5 us" or the like, and a NUL. */
void format_duration(char text[DURATION_ROOM], uint64_t ns);

#endif
