// SPDX-License-Identifier: GPL-2.0
/* Writes an export to a temporary file beside its target, and renames it at the end. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export_file.h"

static char target[PATH_MAX];
static char temporary[PATH_MAX + 32]; /* "" if the target is written directly */

static void remove_temporary_and_die(int number)
{
	unlink(temporary);
	(void)signal(number, SIG_DFL);
	(void)raise(number);
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static int open_temporary(mode_t mode)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	const char *slash = strrchr(target, '/');
	int fd;

	(void)snprintf(temporary, sizeof(temporary), "%.*s.dstrace-XXXXXX",
		       slash ? (int)(slash + 1 - target) : 0, target);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return -1;
	for (size_t i = 0; i < sizeof(fatal) / sizeof(*fatal); i++) {
		if (signal(fatal[i], remove_temporary_and_die) == SIG_IGN)
			(void)signal(fatal[i], SIG_IGN);
	}
	(void)signal(SIGXFSZ, SIG_IGN);
	/* Some file systems have no modes. */
	(void)fchmod(fd, mode);
	return fd;
}

static bool is_standard_output(const struct stat *file)
{
	struct stat out;

	return !fstat(STDOUT_FILENO, &out) && out.st_dev == file->st_dev &&
	       out.st_ino == file->st_ino;
}

int export_file_open(const char *path)
{
	struct stat status;

	if (stat(path, &status)) {
		if (errno != ENOENT || !*path)
			return -1;
		/* The rename would replace the link itself. */
		if (!lstat(path, &status)) {
			errno = ENOLINK;
			return -1;
		}
		(void)snprintf(target, sizeof(target), "%s", path);
		return open_temporary(default_mode());
	}
	/* With "-o /dev/stdout >>FILE", replacing the file would lose what it holds. */
	if (is_standard_output(&status))
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (!S_ISREG(status.st_mode))
		return open(path, O_WRONLY | O_CLOEXEC);
	if (access(path, W_OK) || !realpath(path, target))
		return -1;
	return open_temporary(status.st_mode & 0777);
}

int export_file_close(int fd, bool keep)
{
	int result = close(fd), cause;

	if (!*temporary)
		return result;
	if (keep && !result)
		result = rename(temporary, target);
	cause = errno;
	if (!keep || result)
		unlink(temporary);
	errno = cause;
	return result;
}
