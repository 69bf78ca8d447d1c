// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The kernel refuses a lease for reading on a file that is open for writing. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "emu/writers.h"

/* Others refuse leases for reasons of their own, and may be served by the program that waits. */
static bool is_local(int fd)
{
	struct statfs system;

	if (fstatfs(fd, &system))
		return false;
	switch ((unsigned int)system.f_type) {
	case BTRFS_SUPER_MAGIC:
	case EXT4_SUPER_MAGIC:
	case F2FS_SUPER_MAGIC:
	case OVERLAYFS_SUPER_MAGIC:
	case TMPFS_MAGIC:
	case XFS_SUPER_MAGIC:
		return true;
	default:
		return false;
	}
}

bool file_has_writer(int fd)
{
	char link[32];
	bool has_writer;
	int file;

	(void)snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	file = is_local(fd) ? open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	if (file < 0)
		return false;
	/* A writer that comes during the lease raises a signal. Unlike SIGIO, this one is harmless.
	 */
	has_writer = !fcntl(file, F_SETSIG, SIGURG) && fcntl(file, F_SETLEASE, F_RDLCK) &&
		     errno == EAGAIN;
	/* Closing alone would leave the lease to a child that another thread has just forked. */
	fcntl(file, F_SETLEASE, F_UNLCK);
	close(file);
	return has_writer;
}
