// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cli.h"
#include "folder.h"
#include "must.h"

static char *folder;

static const char *parent(void)
{
	const char *named = getenv("TMPDIR");

	return named && *named ? named : "/var/tmp";
}

void folder_failed(void)
{
	cli_message("cannot write in %s: %s. Set TMPDIR to a folder that has room.", parent(),
		    strerror(errno));
	exit(EXIT_FAILURE);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	(void)remove(path);
	return 0;
}

static void remove_folder(void)
{
	nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *folder_path(void)
{
	char *pattern;

	if (folder)
		return folder;
	pattern = must_print("%s/dstrace-gdb.XXXXXX", parent());
	if (!mkdtemp(pattern))
		folder_failed();
	folder = must(realpath(pattern, NULL));
	free(pattern);
	(void)atexit(remove_folder);
	return folder;
}

int folder_scratch(void)
{
	char *path = must_print("%s/XXXXXX", folder_path());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		folder_failed();
	unlink(path);
	free(path);
	return fd;
}

/* Names come from the recording, which anyone may have made. */
static bool stays_inside(const char *name)
{
	int depth = 0;

	while (*name) {
		size_t length = strcspn(name, "/");

		if (length == 2 && !strncmp(name, "..", 2)) {
			if (--depth < 1)
				return false;
		} else if (length > 1 || (length && *name != '.')) {
			depth++;
		}
		name += length + (name[length] == '/');
	}
	return true;
}

static char *make_way(const char *name)
{
	char *path;

	if (!stays_inside(name))
		return NULL;
	path = must_print("%s/%s", folder_path(), name);
	for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	return path;
}

char *folder_write(const char *name, const void *bytes, size_t size)
{
	/* GDB warns of a source that is newer than its program. */
	static const struct timespec long_ago[] = { { 1, 0 }, { 1, 0 } };
	char *path = make_way(name);
	FILE *file = path ? fopen(path, "wxe") : NULL;

	if (!file) {
		free(path);
		return NULL;
	}
	if (fwrite(bytes, 1, size, file) != size || fclose(file))
		folder_failed();
	utimensat(AT_FDCWD, path, long_ago, 0);
	return path;
}

/* A whole file that has a name needs only a link. */
static bool link_to(const char *path, const struct dstrace_file *file)
{
	char *own = must_print("/proc/self/fd/%d", (int)file->fd), *real = realpath(own, NULL);
	struct stat status;
	bool linked = real && !file->offset && !stat(real, &status) &&
		      (uint64_t)status.st_size == file->size && !symlink(real, path);

	free(own);
	free(real);
	return linked;
}

char *folder_add(const char *name, const struct dstrace_file *file)
{
	off_t at = file->offset, end = file->offset + file->size;
	char *path = make_way(name);
	int fd;

	if (!path || link_to(path, file))
		return path;
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	while (fd >= 0 && at < end && sendfile(fd, file->fd, &at, MIN(end - at, 1 << 30)) > 0)
		continue;
	if (fd < 0 || at < end || close(fd))
		folder_failed();
	return path;
}

bool file_holds(const char *path, const void *bytes, size_t size)
{
	struct stat status;
	char block[1 << 16];
	size_t done = 0;
	ssize_t count;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || (uint64_t)status.st_size != size)
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	while ((count = read(fd, block, MIN(sizeof(block), size - done))) > 0 &&
	       !memcmp(block, (const char *)bytes + done, count))
		done += count;
	close(fd);
	return done == size;
}
