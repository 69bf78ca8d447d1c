/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Where a recording goes. It starts as a file with no name, or a hidden one, in
 * the folder of its path, and takes the place of what is there at the commit.
 * Others may move, remove or replace it after that, which is put right at the end.
 */
#ifndef DSTRACE_PERF_WRITE_DESTINATION_H
#define DSTRACE_PERF_WRITE_DESTINATION_H

#include <limits.h>

#include <dstrace/base.h>

struct destination {
	int fd;
	int folder; /* -1 once there is nothing left to commit */
	bool regular;
	char label[PATH_MAX]; /* for messages */
	char name[NAME_MAX + 1];
	char old_name[NAME_MAX + 1];
	char hidden_name[32]; /* "" while the file has no such name */

	char path[PATH_MAX]; /* the label, from the root */
	int named;	     /* opened by its name at the commit, so it follows a rename; or -1 */
	char moved_to[PATH_MAX];
	bool rescued;
};

/* Whether or not these succeed, destination_close() follows. */
int destination_open(struct destination *to, const char *path, struct dstrace_error *error);
int destination_open_fd(struct destination *to, int fd, struct dstrace_error *error);

int destination_commit(struct destination *to, struct dstrace_error *error);

static inline bool destination_committed(const struct destination *to)
{
	return to->folder < 0;
}

/* Once all is written: sees to it that the file has a name, and sets @moved_to and @rescued. */
int destination_settle(struct destination *to, struct dstrace_error *error);

/* Removes a file that was not committed. Returns what close() said, as a negative errno. */
int destination_close(struct destination *to);

#endif
