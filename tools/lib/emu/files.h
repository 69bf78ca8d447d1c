/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding programs: the parts of the translator, and the user's command. */
#ifndef DSTRACE_EMU_FILES_H
#define DSTRACE_EMU_FILES_H

#include <limits.h>

#include <dstrace/base.h>

struct emu_files {
	char translator[PATH_MAX];
	char decoder[PATH_MAX]; /* the libZydis that this process uses */
};

int emu_find_files(struct emu_files *files, struct dstrace_error *error);

/*
 * Calls @attempt for each place where execvp() would look for @name, until it
 * returns 0 or an error that execvp() would not pass over. Returns that.
 */
int search_path(const char *name, int (*attempt)(const char *path, void *context), void *context);

#endif
