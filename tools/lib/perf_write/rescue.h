/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Saving a file that is open but has lost its name. Linux cannot link it again, so it is copied. */
#ifndef DSTRACE_PERF_WRITE_RESCUE_H
#define DSTRACE_PERF_WRITE_RESCUE_H

#include <errno.h>
#include <limits.h>

/* A trace gives away the layout of a process, and much of its data. */
#define FILE_MODE 0600

/*
 * Copies @fd to a new file in @folder: @name if that is free, or else NAME.1, NAME.2 and so on.
 * Then replaces @fd with that file, and sets @path. Returns 0 or a negative errno.
 */
int rescue_file(int *fd, const char *folder, const char *name, char path[PATH_MAX]);

/* From rescue_file(): the original has given up its start, which is now only in the copy. */
#define RESCUE_PARTIAL (-EINPROGRESS)

#endif
