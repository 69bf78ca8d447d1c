// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "store/part.h"

int locate_in_root(int root, const char *path)
{
	/* Otherwise an absolute link in a container would lead to a file of ours. */
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };
	int fd = root == OUR_ROOT ? open(path, O_PATH | O_CLOEXEC)
				  : (int)syscall(SYS_openat2, root, path, &how, sizeof(how));

	return fd < 0 ? -errno : fd;
}

static int open_ours(struct part *part, const char *path, struct stat *status)
{
	*part = (struct part){ .fd = -1 };
	/* Look first: merely opening a device or a FIFO can have effects, or block. */
	if (stat(path, status))
		return -errno;
	if (!S_ISREG(status->st_mode))
		return -ENOEXEC;
	part->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (part->fd < 0)
		return -errno;
	if (fstat(part->fd, status) || !S_ISREG(status->st_mode)) {
		part_close(part);
		return -ENOEXEC;
	}
	part->size = status->st_size;
	return 0;
}

int part_reopen(struct part *part, int located, struct stat *status)
{
	struct stat unused;
	char path[32];

	(void)snprintf(path, sizeof(path), "/proc/self/fd/%d", located);
	return open_ours(part, path, status ?: &unused);
}

int part_open(struct part *part, int root, const char *path, struct stat *status)
{
	struct stat unused;
	int located, err;

	if (root == OUR_ROOT)
		return open_ours(part, path, status ?: &unused);
	*part = (struct part){ .fd = -1 };
	located = locate_in_root(root, path);
	if (located < 0)
		return located;
	err = part_reopen(part, located, status);
	close(located);
	return err;
}

int part_open_in(struct part *part, int folder, const char *path)
{
	int located = openat(folder, path, O_PATH | O_CLOEXEC), err;

	*part = (struct part){ .fd = -1 };
	if (located < 0)
		return -errno;
	err = part_reopen(part, located, NULL);
	close(located);
	return err;
}

void part_close(struct part *part)
{
	if (part->fd >= 0)
		close(part->fd);
	part->fd = -1;
}

int part_read(const struct part *part, uint64_t at, void *to, size_t size)
{
	if (at > part->size || size > part->size - at)
		return -ENODATA;
	for (size_t done = 0; done < size;) {
		ssize_t got = TEMP_FAILURE_RETRY(
			pread(part->fd, (char *)to + done, size - done, part->offset + at + done));

		if (got <= 0)
			return got ? -errno : -ENODATA;
		done += got;
	}
	return 0;
}

int part_send(const struct part *part, int fd)
{
	for (off_t at = part->offset, end = at + part->size; at < end;) {
		ssize_t sent =
			TEMP_FAILURE_RETRY(sendfile(fd, part->fd, &at, MIN(end - at, 1 << 30)));

		if (sent <= 0)
			return sent ? -errno : -ENODATA;
	}
	return 0;
}

int part_map(const struct part *part, struct mapped_part *mapped)
{
	void *bytes;

	*mapped = (struct mapped_part){ 0 };
	if (!part->size)
		return 0;
	if ((size_t)part->size != part->size)
		return -EFBIG;
	/* Writable, because libelf rewrites the header of a section that it decompresses. */
	bytes = mmap(NULL, part->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
		     part->fd, part->offset);
	if (bytes == MAP_FAILED)
		return -errno;
	*mapped = (struct mapped_part){ .bytes = bytes, .size = part->size };
	return 0;
}

int part_map_elf(const struct part *part, struct mapped_part *mapped)
{
	int err = part_map(part, mapped);

	if (err)
		return err;
	mapped->elf = mapped->size ? binary_open_image(mapped->bytes, mapped->size) : NULL;
	if (mapped->elf)
		return 0;
	part_unmap(mapped);
	return -ENOEXEC;
}

void part_unmap(struct mapped_part *mapped)
{
	elf_end(mapped->elf);
	if (mapped->bytes)
		munmap(mapped->bytes, mapped->size);
	*mapped = (struct mapped_part){ 0 };
}
