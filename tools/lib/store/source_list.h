/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The source files of a program, as they were when it was first recorded. gcc leaves no checksum
 * of them in the program, so only such a list can tell that one was edited later.
 *
 * The list is a run of struct source_header, each followed by a path with its NUL, and the text.
 */
#ifndef DSTRACE_STORE_SOURCE_LIST_H
#define DSTRACE_STORE_SOURCE_LIST_H

#include <elfutils/libdw.h>
#include <limits.h>
#include <stdio.h>

#include "store/file_id.h"

#define LARGEST_SOURCE (32 << 20)

struct source_header {
	struct digest digest;
	uint32_t path_size;
	uint32_t text_size; /* 0 in an archive without the text */
	uint32_t is_newer;  /* 1 if the file had been written after the program */
};

struct listed_source {
	struct source_header header;
	const char *path;
	const char *text;
};

/* Where the file @name is, of a unit that was compiled in @directory, which may be NULL. */
void source_path(char path[PATH_MAX], const char *directory, const char *name);

/* A malloc()ed copy of a plain file of a usual size. Returns 0 or a negative errno. */
int source_read(int root, const char *path, struct stat *status, char **text);

/* Whether a file was written, or put in its place, after @time. */
bool source_is_newer(const struct stat *status, const struct timespec *time);

/*
 * Lists the files, under @root or ours, that @dwarf, if any, names. @program is the status of the
 * program's file, and only sources that its owner could read are listed. Failures stay in @out.
 */
void source_list_write(FILE *out, Dwarf *dwarf, int root, const struct stat *program);

void source_list_put(FILE *out, const struct listed_source *source);

/* Takes the source at @at, which starts at 0, and moves on. False at the end, or at damage. */
bool source_list_next(const struct mapped_part *list, size_t *at, struct listed_source *source);

#endif
