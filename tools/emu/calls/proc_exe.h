/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Only a privileged process can change its /proc/PID/exe. In any other that link leads to the
 * image, so a page of the program's file stays mapped at the end of the image, and stands in for
 * it.
 */
#ifndef DSTRACE_EMU_CALLS_PROC_EXE_H
#define DSTRACE_EMU_CALLS_PROC_EXE_H

#include <limits.h>

#include "base/state.h"

/* For the loader, if it could not change the link. */
void exe_remember(int fd);

/* If @path is such a link, of any traced process, @target gets what the link should hold. */
bool exe_read_link(char target[PATH_MAX], int folder, const char *path);

struct exe_path {
	char path[PATH_MAX];
	int copy; /* a descriptor that @path goes through, or -1 */
};

/* If @path ends in such a link, this finds another way to the program. Then call exe_release(). */
bool exe_follow(struct exe_path *found, int folder, const char *path);
void exe_release(const struct exe_path *found);

#endif
