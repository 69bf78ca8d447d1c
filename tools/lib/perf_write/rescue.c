// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/room.h"
#include "perf_write/rescue.h"

#define MOST_NAMES 10000
#define COPY_BYTES (64 << 10)

static int create_free_name(const char *folder, const char *name, char path[PATH_MAX])
{
	for (int number = 0; number < MOST_NAMES; number++) {
		int length = number ? snprintf(path, PATH_MAX, "%s/%s.%d", folder, name, number)
				    : snprintf(path, PATH_MAX, "%s/%s", folder, name);
		int fd;

		if (length >= PATH_MAX)
			return -ENAMETOOLONG;
		fd = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, FILE_MODE);
		if (fd >= 0 || errno != EEXIST)
			return fd < 0 ? -errno : fd;
	}
	return -EEXIST;
}

static int free_range(int fd, off_t start, off_t size)
{
	return fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, size) ? -errno : 0;
}

static int copy_file(int from, int to)
{
	struct stat source, target;
	struct room room;
	bool moves;

	if (fstat(from, &source) || fstat(to, &target))
		return -errno;
	room_open(&room, to, 0);
	/* A disk with no room for both gets the old blocks back as the copy goes on. */
	moves = room_ask(&room, 0, source.st_size) < (uint64_t)source.st_size;
	if (moves) {
		room_release(&room, 0);
		if (source.st_nlink || source.st_dev != target.st_dev ||
		    free_range(from, source.st_size, COPY_BYTES))
			return -ENOSPC;
	}
	for (off_t at = 0; at < source.st_size;) {
		ssize_t done = TEMP_FAILURE_RETRY(sendfile(to, from, &at, COPY_BYTES));

		if (done <= 0)
			return moves && at ? RESCUE_PARTIAL : done ? -errno : -EIO;
		if (moves)
			free_range(from, at - done, done);
	}
	room_release(&room, source.st_size);
	return 0;
}

int rescue_file(int *fd, const char *folder, const char *name, char path[PATH_MAX])
{
	int copy = create_free_name(folder, name, path);
	int err = copy < 0 ? copy : copy_file(*fd, copy);

	if (!err) {
		close(*fd);
		*fd = copy;
	} else if (copy >= 0) {
		if (err != RESCUE_PARTIAL)
			unlink(path);
		close(copy);
	}
	return err;
}
