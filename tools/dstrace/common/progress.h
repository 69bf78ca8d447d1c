/* SPDX-License-Identifier: GPL-2.0 */
/* The progress bar that a command shows while it reads a long trace. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include <dstrace/trace.h>

/*
 * Allows a bar on standard error, if that is a terminal and the work lasts. @fd is where output
 * goes meanwhile, or -1: no bar is drawn if that output may reach the terminal too.
 */
void progress_begin(int fd);

/* Cheap enough for each item. */
void progress_update(const struct dstrace_cursor *cursor);

/* The same, for the library to call. It needs no @context. */
void progress_callback(void *context, const struct dstrace_cursor *cursor);

/* The bar of a download, which needs no progress_begin(). @total is 0 if it is not known. */
void progress_fetching(uint64_t bytes, uint64_t total);

/* Takes the bar off the screen, until the next update. */
void progress_clear(void);

#endif
