// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/room.h"
#include "perf_write/destination.h"
#include "perf_write/rescue.h"

static int refuse(const struct destination *to, int code, const char *cause,
		  struct dstrace_error *error)
{
	return dstrace_fail(error, -code, "cannot write %s: %s. Choose another output file.",
			    to->label, cause ? cause : strerror(code));
}

static void choose_hidden_name(struct destination *to)
{
	uint64_t number;

	if (getrandom(&number, sizeof(number), GRND_NONBLOCK) != sizeof(number))
		number = getpid();
	(void)snprintf(to->hidden_name, sizeof(to->hidden_name), ".dstrace-%" PRIx64, number);
}

/* A file with no name leaves nothing behind even after SIGKILL, but not all systems have them. */
static int create_file(struct destination *to)
{
	if (!access("/proc/self/fd", X_OK))
		to->fd = openat(to->folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, FILE_MODE);
	if (to->fd >= 0)
		return 0;
	choose_hidden_name(to);
	to->fd = openat(to->folder, to->hidden_name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC,
			FILE_MODE);
	if (to->fd >= 0)
		return 0;
	to->hidden_name[0] = '\0';
	return errno;
}

/* Finds out now what would stop the commit, when the program is already running. */
static int check_replaceable(const struct destination *to, const char *name,
			     struct dstrace_error *error)
{
	struct stat folder, file;
	uid_t user = geteuid();

	if (fstatat(to->folder, name, &file, AT_SYMLINK_NOFOLLOW) || fstat(to->folder, &folder))
		return 0;
	if (S_ISDIR(file.st_mode))
		return dstrace_fail(
			error, -EISDIR,
			"cannot write %s: the directory %s is in the way. Move it, or choose another output file.",
			to->label, name);
	if ((folder.st_mode & S_ISVTX) && user && user != file.st_uid && user != folder.st_uid)
		return dstrace_fail(
			error, -EPERM,
			"cannot write %s: %s belongs to another user. Choose another output file.",
			to->label, name);
	return 0;
}

static int open_in_folder(struct destination *to, char *path, bool exists,
			  struct dstrace_error *error)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	int err;

	if (!*name)
		return refuse(to, ENOENT, NULL, error);
	if (snprintf(to->old_name, sizeof(to->old_name), "%s.old", name) > NAME_MAX)
		return refuse(to, ENAMETOOLONG, NULL, error);
	memcpy(to->name, name, strlen(name) + 1);
	to->folder = open(dirname(path), O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (to->folder < 0)
		return refuse(to, errno, NULL, error);
	if (exists) {
		err = check_replaceable(to, to->name, error);
		if (!err)
			err = check_replaceable(to, to->old_name, error);
		if (err)
			return err;
	}
	to->regular = true;
	err = create_file(to);
	return err ? refuse(to, err, NULL, error) : 0;
}

static void remember_path(struct destination *to)
{
	char *here = *to->label == '/' ? NULL : getcwd(NULL, 0);

	if (!here || snprintf(to->path, sizeof(to->path), "%s/%s", here, to->label) >= PATH_MAX)
		memcpy(to->path, to->label, sizeof(to->path));
	free(here);
}

int destination_open(struct destination *to, const char *path, struct dstrace_error *error)
{
	char real[PATH_MAX];
	struct stat status;

	*to = (struct destination){ .fd = -1, .folder = -1, .named = -1 };
	(void)snprintf(to->label, sizeof(to->label), "%s", path);
	if (stat(path, &status)) {
		if (errno != ENOENT)
			return refuse(to, errno, NULL, error);
		if (!lstat(path, &status))
			return refuse(to, ENOENT, "it is a symbolic link to nothing", error);
		memcpy(real, to->label, sizeof(real));
		return open_in_folder(to, real, false, error);
	}
	if (S_ISDIR(status.st_mode))
		return refuse(to, EISDIR, "it is a directory", error);
	if (S_ISCHR(status.st_mode)) {
		to->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		return to->fd < 0 || lseek(to->fd, 0, SEEK_SET) ? refuse(to, errno, NULL, error)
								: 0;
	}
	if (!S_ISREG(status.st_mode))
		return refuse(to, ESPIPE, "it is not a regular file", error);
	/* A symbolic link stays, and comes to point at the new recording. */
	if (!realpath(path, real))
		return refuse(to, errno, NULL, error);
	return open_in_folder(to, real, true, error);
}

int destination_open_fd(struct destination *to, int fd, struct dstrace_error *error)
{
	struct stat status;

	*to = (struct destination){
		.folder = -1, .named = -1, .regular = true, .label = "the recording"
	};
	to->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (to->fd < 0 || fstat(to->fd, &status))
		return dstrace_fail(error, -errno, "cannot record to descriptor %d: %s", fd,
				    strerror(errno));
	if (!S_ISREG(status.st_mode) || status.st_size ||
	    (fcntl(to->fd, F_GETFL) & (O_ACCMODE | O_APPEND)) != O_RDWR)
		return dstrace_fail(
			error, -EINVAL,
			"cannot record to descriptor %d: pass an empty file, open for reading and writing",
			fd);
	return 0;
}

static int link_hidden(struct destination *to)
{
	char path[32];

	(void)snprintf(path, sizeof(path), "/proc/self/fd/%d", to->fd);
	choose_hidden_name(to);
	if (!linkat(AT_FDCWD, path, to->folder, to->hidden_name, AT_SYMLINK_FOLLOW))
		return 0;
	to->hidden_name[0] = '\0';
	return -1;
}

int destination_commit(struct destination *to, struct dstrace_error *error)
{
	struct stat status;
	bool keep;

	if (destination_committed(to))
		return 0;
	if (!to->hidden_name[0] && link_hidden(to))
		return refuse(to, errno, NULL, error);
	remember_path(to);
	to->named = openat(to->folder, to->hidden_name, O_PATH | O_CLOEXEC);
	/* An empty file, as from mktemp, is not worth an earlier recording. */
	keep = !fstatat(to->folder, to->name, &status, 0) && S_ISREG(status.st_mode) &&
	       status.st_size;
	if (keep && renameat(to->folder, to->name, to->folder, to->old_name))
		return refuse(to, errno, NULL, error);
	if (renameat(to->folder, to->hidden_name, to->folder, to->name)) {
		int code = errno;

		if (keep)
			(void)renameat(to->folder, to->old_name, to->folder, to->name);
		return refuse(to, code, NULL, error);
	}
	close(to->folder);
	to->folder = -1;
	return 0;
}

static bool leads_to(const char *path, int fd)
{
	struct stat there, ours;

	return !stat(path, &there) && !fstat(fd, &ours) && there.st_dev == ours.st_dev &&
	       there.st_ino == ours.st_ino;
}

/* NFS and FUSE rename a file that is removed while it is open, and remove it at the close. */
static bool is_doomed(const char *path)
{
	const char *name = strrchr(path, '/');

	return !name || !strncmp(name, "/.nfs", strlen("/.nfs")) ||
	       !strncmp(name, "/.fuse_hidden", strlen("/.fuse_hidden"));
}

static bool find_new_name(struct destination *to)
{
	char link[32];

	(void)snprintf(link, sizeof(link), "/proc/self/fd/%d", to->named);
	return readlink(link, to->moved_to, sizeof(to->moved_to) - 1) > 0 &&
	       leads_to(to->moved_to, to->fd) && !is_doomed(to->moved_to);
}

int destination_settle(struct destination *to, struct dstrace_error *error)
{
	char folder[PATH_MAX];
	const char *name = basename(to->label);
	int err;

	if (!*to->path || leads_to(to->label, to->fd) || leads_to(to->path, to->fd) ||
	    find_new_name(to))
		return 0;
	err = rescue_file(&to->fd, dirname(memcpy(folder, to->path, sizeof(folder))), name,
			  to->moved_to);
	if (err && err != RESCUE_PARTIAL)
		err = rescue_file(&to->fd, room_temporary_folder(), name, to->moved_to);
	if (err == RESCUE_PARTIAL)
		return dstrace_fail(
			error, -ENOSPC,
			"%s was removed or replaced, and the disk had room only for the start of the recording, which is in %s.",
			to->label, to->moved_to);
	if (err || leads_to(to->path, to->fd))
		to->moved_to[0] = '\0';
	to->rescued = !err;
	return err ? dstrace_fail(
			     error, err,
			     "%s was removed or replaced, and the recording cannot be kept beside it or in %s: %s. Choose another output file.",
			     to->label, room_temporary_folder(), strerror(-err))
		   : 0;
}

int destination_close(struct destination *to)
{
	int err = to->fd >= 0 && close(to->fd) ? -errno : 0;

	if (to->named >= 0)
		close(to->named);
	if (!destination_committed(to)) {
		if (to->hidden_name[0])
			unlinkat(to->folder, to->hidden_name, 0);
		close(to->folder);
	}
	return err;
}
