/* SPDX-License-Identifier: GPL-2.0 */
/* Telling which file of /proc a path or a descriptor is, however it was spelt. */
#ifndef DSTRACE_EMU_CALLS_PROC_PATH_H
#define DSTRACE_EMU_CALLS_PROC_PATH_H

#include <limits.h>

#include "base/state.h"

#define DESCRIPTOR_LINK_SIZE 48

/* The link in /proc that leads to the file of @fd. */
void name_descriptor(char link[DESCRIPTOR_LINK_SIZE], unsigned int fd);

/* What follows the last slash. */
char *path_last_part(const char *path);

/* As readlinkat(), but with a NUL. False too if it does not fit. */
bool read_link(char to[PATH_MAX], int folder, const char *path);

/* Reads /proc/PID/status, and finds the value after a key such as "Tgid:", or else "". */
bool read_status(char text[PAGE], const char *path);
const char *status_field(const char *text, const char *key);

/* A file in the folder of a process or a thread. */
struct task_file {
	char path[PATH_MAX];
	char *name; /* in @path, with room for any other name in that folder */
	pid_t id;
	bool own; /* the task is of the caller's process */
};

/* False if @fd is anything else. */
bool task_file_identify(struct task_file *file, int fd);

/* The id that the task has in its own PID namespace, or -1. */
pid_t task_file_inner_id(const struct task_file *file);

#endif
