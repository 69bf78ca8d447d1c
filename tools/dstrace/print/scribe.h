/* SPDX-License-Identifier: GPL-2.0 */
/* Writing to a descriptor: at once, or on a thread while the caller makes the next text. */
#ifndef SCRIBE_H
#define SCRIBE_H

#include <stddef.h>

struct scribe;

/* Returns 0 or an errno. */
int write_all(int fd, const char *bytes, size_t size);

/* Each text will have at most @most bytes. NULL if @fd is better written at once. */
struct scribe *scribe_open(int fd, size_t most);

/* Copies the text. Returns 0, or the errno of an earlier one, after which none is written. */
int scribe_add(struct scribe *scribe, const char *bytes, size_t size);

/* Waits until all is written. Returns as scribe_add() does. */
int scribe_close(struct scribe *scribe);

#endif
