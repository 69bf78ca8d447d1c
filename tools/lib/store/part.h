/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A regular file, or a stretch of one such as a member of an archive. */
#ifndef DSTRACE_STORE_PART_H
#define DSTRACE_STORE_PART_H

#include <errno.h>
#include <fcntl.h>

#include "base/binary.h"

/* For @root below: the caller's own root and working folder. */
#define OUR_ROOT AT_FDCWD

/* It owns @fd, and ends with part_close(). */
struct part {
	int fd;
	uint64_t offset;
	uint64_t size;
};

/* A part in memory. Writes to it are private. It starts as all zeros. */
struct mapped_part {
	char *bytes;
	size_t size;
	Elf *elf; /* from part_map_elf() */
};

/*
 * Those that return int give 0 or a negative errno; -ENOEXEC is for a file of the wrong kind.
 * @status may be NULL.
 */

/* An O_PATH descriptor of @path as a process with that @root sees it, or a negative errno. */
int locate_in_root(int root, const char *path);

int part_open(struct part *part, int root, const char *path, struct stat *status);

/* @path is relative to @folder, and links may lead out of that. */
int part_open_in(struct part *part, int folder, const char *path);

static inline const char *part_strerror(int err)
{
	return err == -ENOEXEC ? "it is no regular file" : strerror(-err);
}

/* Opens for reading what @located, which may be O_PATH, refers to. */
int part_reopen(struct part *part, int located, struct stat *status);

void part_close(struct part *part);

/* Reads all of @size bytes from @at on, or fails. */
int part_read(const struct part *part, uint64_t at, void *to, size_t size);

/* Writes the part at the present position of @fd. */
int part_send(const struct part *part, int fd);

/* The mapping outlasts the part, whose offset must be a multiple of the page size. */
int part_map(const struct part *part, struct mapped_part *mapped);
int part_map_elf(const struct part *part, struct mapped_part *mapped);
void part_unmap(struct mapped_part *mapped);

#endif
