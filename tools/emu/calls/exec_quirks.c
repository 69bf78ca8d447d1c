// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/utsname.h>

#include "base/libc.h"
#include "calls/exec_quirks.h"
#include "calls/proc_path.h"

#define DELETED " (deleted)"

static bool linux_is_before(unsigned int major, unsigned int minor)
{
	struct utsname system = {};
	const char *at = system.release;
	uint64_t first;

	sys(uname, &system);
	first = parse_number(&at, 10);
	at++;
	return first < major || (first == major && parse_number(&at, 10) < minor);
}

/* A file server refuses leases for reasons of its own. */
static bool is_local(int fd)
{
	struct statfs mount;

	return !sys(fstatfs, fd, &mount) &&
	       (mount.f_type == EXT4_SUPER_MAGIC || mount.f_type == XFS_SUPER_MAGIC ||
		mount.f_type == BTRFS_SUPER_MAGIC || mount.f_type == TMPFS_MAGIC ||
		mount.f_type == OVERLAYFS_SUPER_MAGIC);
}

/* Such a file gets no lease either. Only its owner may ask. */
bool is_being_written(int fd)
{
	long result;

	if (!linux_is_before(6, 8) || !is_local(fd))
		return false;
	/* A writer that comes meanwhile has a signal sent to us. This one is ignored by default. */
	sys(fcntl, fd, F_SETSIG, SIGURG);
	result = sys(fcntl, fd, F_SETLEASE, F_RDLCK);
	if (!result)
		sys(fcntl, fd, F_SETLEASE, F_UNLCK);
	return result == -EAGAIN;
}

/* Older kernels name it after the descriptor's number. */
void name_after_file(struct handover *handover)
{
	char link[DESCRIPTOR_LINK_SIZE], path[PATH_MAX];
	size_t size;

	name_descriptor(link, handover->program.fd);
	if (linux_is_before(6, 14) || !read_link(path, AT_FDCWD, link))
		return;
	size = strlen(path);
	if (size > strlen(DELETED) && !strcmp(path + size - strlen(DELETED), DELETED))
		path[size - strlen(DELETED)] = '\0';
	exec_name(handover, path);
}
