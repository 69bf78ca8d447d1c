// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "perf_read/folder.h"

#define HEAD "data"

/* perf has a buffer for each CPU, and Linux has no more of those. */
#define MOST_DATA_FILES 8192

/* N + 1 for "data.N", and otherwise 0. */
static unsigned int count_up_to(const char *name)
{
	const char *digits = name + strlen(HEAD ".");
	unsigned long number;

	if (strncmp(name, HEAD ".", strlen(HEAD ".")) != 0 || !*digits ||
	    digits[strspn(digits, "0123456789")])
		return 0;
	number = strtoul(digits, NULL, 10);
	return number < MOST_DATA_FILES ? number + 1 : 0;
}

/* The folder of @path, if the head there is the @file; or -1. */
static int open_around(const char *path, const struct stat *file)
{
	const char *name = basename(path);
	char parent[PATH_MAX];
	struct stat head;
	int folder;

	if (strcmp(name, HEAD) != 0)
		return -1;
	(void)snprintf(parent, sizeof(parent), "%.*s.", (int)(name - path), path);
	folder = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (folder >= 0 && (fstatat(folder, HEAD, &head, 0) || head.st_dev != file->st_dev ||
			    head.st_ino != file->st_ino)) {
		close(folder);
		return -1;
	}
	return folder;
}

/* The name may be that of a link, or the file may be on standard input. */
static int find_around(const struct records *records, const struct stat *file)
{
	int folder = open_around(records->name, file);
	char link[32], path[PATH_MAX] = "";

	(void)snprintf(link, sizeof(link), "/proc/self/fd/%d", records->fd);
	if (folder < 0 && readlink(link, path, sizeof(path) - 1) > 0)
		folder = open_around(path, file);
	return folder;
}

/* Such a file begins with one of the kernel's records, or a compressed one. */
static bool is_data_file(const struct records *records)
{
	uint32_t type = 0;

	return count_up_to(basename(records->name)) &&
	       pread(records->fd, &type, sizeof(type), 0) >= 0 && type < RECORD_TYPE_LIMIT;
}

int folder_enter(struct records *records, int *folder, struct dstrace_error *error)
{
	struct stat status;

	if (fstat(records->fd, &status))
		return dstrace_fail(error, -errno, "cannot read %s: %s", records->name,
				    strerror(errno));
	if (S_ISREG(status.st_mode) && is_data_file(records))
		return dstrace_fail(
			error, -ENOEXEC,
			"%s is only a part of a recording of 'perf record --threads'. Name its folder.",
			records->name);
	if (S_ISREG(status.st_mode))
		*folder = find_around(records, &status);
	if (!S_ISDIR(status.st_mode))
		return 0;
	*folder = records->fd;
	records->fd = openat(*folder, HEAD, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (records->fd >= 0)
		return 0;
	if (errno == ENOENT)
		return dstrace_fail(error, -EISDIR,
				    "%s is a directory, and lacks the file '" HEAD
				    "' that one of perf's has. Name a recording in it.",
				    records->name);
	return dstrace_fail(error, -errno, "cannot open %s/" HEAD ": %s.", records->name,
			    strerror(errno));
}

static unsigned int count_buffers(struct records *head, uint64_t start)
{
	struct id_index_entry entry;
	unsigned int buffers = 0;
	struct record record;

	for (uint64_t at = start; !records_read(head, at, &record, NULL); at = record.next) {
		uint64_t count = 0;

		if (record.type == RECORD_ID_INDEX)
			record_take(&record, &count, sizeof(count));
		while (count-- && record_take(&record, &entry, sizeof(entry))) {
			if (entry.buffer < MOST_DATA_FILES)
				buffers = MAX(buffers, entry.buffer + 1);
		}
	}
	return buffers;
}

/* Only the head tells of a last file that is missing, and only some versions of perf's do. */
unsigned int folder_count_data_files(int folder, struct records *head, uint64_t start)
{
	unsigned int count = count_buffers(head, start) ?: 1;
	struct dirent **names;
	int found = scandirat(folder, ".", &names, NULL, NULL);

	for (int i = 0; i < found; i++) {
		count = MAX(count, count_up_to(names[i]->d_name));
		free(names[i]);
	}
	if (found >= 0)
		free(names);
	return count;
}
