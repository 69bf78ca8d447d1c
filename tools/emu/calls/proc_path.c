// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>

#include "base/libc.h"
#include "calls/proc_path.h"

#define NAME_ROOM 32

void name_descriptor(char link[DESCRIPTOR_LINK_SIZE], unsigned int fd)
{
	put_number(put_text(link, "/proc/thread-self/fd/"), fd);
}

char *path_last_part(const char *path)
{
	const char *at = path + strlen(path);

	while (at > path && at[-1] != '/')
		at--;
	return (char *)at;
}

bool read_link(char to[PATH_MAX], int folder, const char *path)
{
	long size = sys(readlinkat, folder, path, to, PATH_MAX);

	if (failed(size) || size == PATH_MAX)
		return false;
	to[size] = '\0';
	return true;
}

bool task_file_identify(struct task_file *file, int fd)
{
	char link[DESCRIPTOR_LINK_SIZE];
	struct statfs system;
	const char *number;

	if (sys(fstatfs, fd, &system) || system.f_type != PROC_SUPER_MAGIC)
		return false;
	name_descriptor(link, fd);
	if (!read_link(file->path, AT_FDCWD, link))
		return false;
	file->name = path_last_part(file->path);
	if (file->name == file->path || file->name > file->path + PATH_MAX - NAME_ROOM)
		return false;
	file->name[-1] = '\0';
	number = path_last_part(file->path);
	file->name[-1] = '/';
	file->id = parse_number(&number, 10);
	if (!file->id || number != file->name - 1)
		return false;
	put_number(put_text(link, "/proc/self/task/"), file->id);
	file->own = !sys(faccessat, AT_FDCWD, link, 0);
	return true;
}

bool read_status(char text[PAGE], const char *path)
{
	long fd = sys(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), size;

	if (failed(fd))
		return false;
	size = sys(read, fd, text, PAGE - 1);
	sys(close, fd);
	if (size > 0)
		text[size] = '\0';
	return size > 0;
}

const char *status_field(const char *text, const char *key)
{
	for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
		if (!strncmp(text, key, strlen(key)))
			return text + strlen(key) + 1;
	}
	return "";
}

/* It has one for each namespace, from the outside in. */
pid_t task_file_inner_id(const struct task_file *file)
{
	char path[PATH_MAX], text[PAGE];
	const char *ids;
	pid_t id;

	put_text(mempcpy(path, file->path, file->name - file->path), "status");
	if (!read_status(text, path))
		return -1;
	ids = status_field(text, "NSpid:");
	do
		id = parse_number(&ids, 10);
	while (*ids++ == '\t');
	return id ?: file->id;
}
