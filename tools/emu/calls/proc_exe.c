// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/libc.h"
#include "calls/proc_exe.h"
#include "calls/proc_path.h"

#define IMAGE_LINK "/memfd:dstrace-emu (deleted)"
#define MAX_LINKS  40
#define ENTRY_ROOM 48

static struct stat own_file;

/* The same in all processes of a trace. */
static uint64_t page_address(void)
{
	return space.image + space.image_size - PAGE;
}

void exe_remember(int fd)
{
	sys(fstat, fd, &own_file);
	space.keeps_exe =
		!failed(sys(mmap, page_address(), PAGE, PROT_NONE, MAP_SHARED | MAP_FIXED, fd));
}

static void put_entry(char *to)
{
	to = put_hex(put_text(to, "map_files/"), page_address(), 1);
	put_hex(put_text(to, "-"), page_address() + PAGE, 1);
}

/* The folder of a thread has no map_files, but that of its process is two levels up. */
static bool read_page_name(char target[PATH_MAX], int folder, const char *link)
{
	size_t length = path_last_part(link) - link;
	char path[PATH_MAX + ENTRY_ROOM], *end = mempcpy(path, link, length);

	put_entry(end);
	if (read_link(target, folder, path))
		return true;
	put_entry(put_text(end, "../../"));
	return read_link(target, folder, path);
}

bool exe_read_link(char target[PATH_MAX], int folder, const char *path)
{
	return read_link(target, folder, path) && !strcmp(target, IMAGE_LINK) &&
	       read_page_name(target, folder, path);
}

/* For a program that has been deleted, or that only ever was in memory. */
static int copy_own_file(void)
{
	size_t size = page_up(own_file.st_size);
	long bytes = sys(mremap, page_address(), 0, size, MREMAP_MAYMOVE), fd;

	if (failed(bytes))
		return -1;
	sys(mprotect, bytes, size, PROT_READ);
	fd = sys(memfd_create, "exe", MFD_CLOEXEC);
	if (!failed(fd) && sys(write, fd, bytes, own_file.st_size) != own_file.st_size) {
		sys(close, fd);
		fd = -1;
	}
	sys(munmap, bytes, size);
	return failed(fd) ? -1 : fd;
}

/* It leaves the last link of the chain in @path. */
static bool reach_image_link(char path[PATH_MAX], int folder)
{
	char target[PATH_MAX];

	for (int i = 0; i < MAX_LINKS && read_link(target, folder, path); i++) {
		char *end = target[0] == '/' ? path : path_last_part(path);

		if (!strcmp(target, IMAGE_LINK))
			return true;
		if (end - path + strlen(target) >= PATH_MAX)
			return false;
		put_text(end, target);
	}
	return false;
}

bool exe_follow(struct exe_path *found, int folder, const char *path)
{
	char other[PATH_MAX];
	struct stat file;

	found->copy = -1;
	put_text(other, path);
	if (!reach_image_link(other, folder) || !read_page_name(found->path, folder, other))
		return false;
	if (!read_page_name(other, AT_FDCWD, "/proc/self/") || strcmp(other, found->path) != 0 ||
	    (!sys(newfstatat, AT_FDCWD, found->path, &file) && file.st_dev == own_file.st_dev &&
	     file.st_ino == own_file.st_ino))
		return true;
	found->copy = copy_own_file();
	if (found->copy >= 0)
		name_descriptor(found->path, found->copy);
	return true;
}

void exe_release(const struct exe_path *found)
{
	if (found->copy >= 0)
		sys(close, found->copy);
}
