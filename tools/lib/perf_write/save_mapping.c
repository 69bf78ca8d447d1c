// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/vfs.h>

#include "base/array.h"
#include "base/table.h"
#include "perf_write/save_mapping.h"

#define DELETED " (deleted)"

/* A vDSO of the other width differs from ours, so it comes from the process, if that lives. */
static void *copy_their_vdso(pid_t pid, const struct dstrace_writer_mapping *mapping, size_t *size)
{
	struct iovec theirs = { (void *)(uintptr_t)mapping->start, mapping->length };
	struct iovec ours = { NULL, mapping->length };

	if (mapping->length < sizeof(Elf64_Ehdr) || mapping->length > NOTE_BYTES_MAX ||
	    (uintptr_t)mapping->start != mapping->start)
		return NULL;
	ours.iov_base = malloc(ours.iov_len);
	if (ours.iov_base &&
	    process_vm_readv(pid, &ours, 1, &theirs, 1, 0) == (ssize_t)ours.iov_len) {
		*size = binary_image_size(ours.iov_base);
		if (*size && *size <= ours.iov_len)
			return ours.iov_base;
	}
	free(ours.iov_base);
	return NULL;
}

/* Saves each image once. A reader finds it by the build id of the mapping. */
static const struct build_id *save_vdso(struct sink *sink, struct saved_files *files, pid_t pid,
					const struct dstrace_writer_mapping *mapping)
{
	bool narrow = mapping->start <= UINT32_MAX;
	struct build_id *id = narrow ? &files->vdso32 : &files->vdso64;
	size_t size;
	void *image;
	Elf *elf;

	if (id->size)
		return id;
	image = narrow == (sizeof(void *) == sizeof(uint32_t))
			? binary_copy_vdso(&size)
			: copy_their_vdso(pid, mapping, &size);
	elf = image && size <= NOTE_BYTES_MAX ? binary_open_image(image, size) : NULL;
	if (elf) {
		build_id_from_binary(id, elf);
		elf_end(elf);
	}
	if (id->size)
		sink_put_bytes_note(sink, NOTE_VDSO, image, size);
	free(image);
	return id;
}

/*
 * Devices are not compared: on btrfs, 9p and overlayfs, stat() reports another
 * one than the kernel has in the mapping. On overlayfs the inode can differ
 * too, and there a file counts if it has not changed since recording began.
 */
static bool is_mapped_file(const struct saved_files *files, const struct stat *status,
			   const struct dstrace_writer_mapping *mapping)
{
	const struct timespec *changed = &status->st_ctim, *started = &files->started;
	struct statfs system;

	if (status->st_ino == mapping->inode)
		return true;
	if (statfs(mapping->path, &system) || system.f_type != OVERLAYFS_SUPER_MAGIC)
		return false;
	return changed->tv_sec != started->tv_sec ? changed->tv_sec < started->tv_sec
						  : changed->tv_nsec < started->tv_nsec;
}

/* An inode number comes back when a program is built again. */
static bool is_unchanged(const struct stat *now, const struct stat *then)
{
	return now->st_dev == then->st_dev && now->st_ino == then->st_ino &&
	       now->st_size == then->st_size && now->st_ctim.tv_sec == then->st_ctim.tv_sec &&
	       now->st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}

/* False if the path no longer leads to the file that was mapped. */
static bool identify_file(struct saved_files *files, const struct dstrace_writer_mapping *mapping,
			  struct build_id *id)
{
	struct known_file *known;
	struct stat status;

	if (stat(mapping->path, &status))
		return errno != ENOENT;
	known = &files->files[hash_number(status.st_ino) % ARRAY_SIZE(files->files)];
	if (!is_unchanged(&status, &known->status)) {
		Elf *elf = binary_open(mapping->path, &status);

		*known = (struct known_file){ .status = status };
		if (elf)
			build_id_from_binary(&known->build_id, elf);
		elf_end(elf);
	}
	if (!is_mapped_file(files, &status, mapping))
		return false;
	*id = known->build_id;
	return true;
}

static bool says_deleted(const char *path)
{
	size_t length = strlen(path);

	return length >= strlen(DELETED) && !strcmp(path + length - strlen(DELETED), DELETED);
}

void saved_files_begin(struct saved_files *files)
{
	clock_gettime(CLOCK_REALTIME_COARSE, &files->started);
}

void save_mapping(struct sink *sink, struct saved_files *files, const struct dstrace_origin *at,
		  const struct dstrace_writer_mapping *mapping)
{
	const char *path = mapping->path && *mapping->path ? mapping->path : PATH_ANONYMOUS;
	struct mmap2_record record = {
		.range = { at->pid, at->tid, mapping->start, mapping->length, mapping->offset },
		.prot = mapping->prot,
		.flags = mapping->flags,
	};
	uint16_t misc = PERF_RECORD_MISC_USER |
			(mapping->prot & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA);
	struct build_id id = { 0 };
	char marked[PATH_MAX];

	if (!strcmp(path, PATH_VDSO)) {
		id = *save_vdso(sink, files, at->pid, mapping);
	} else if (*path == '/' && strcmp(path, PATH_ANONYMOUS) != 0 && !says_deleted(path) &&
		   !identify_file(files, mapping, &id)) {
		/* The kernel's mark keeps every reader from the file that is there now. */
		(void)snprintf(marked, sizeof(marked), "%s" DELETED, path);
		path = marked;
	}
	if (id.size) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record.build_id_size = id.size;
		memcpy(record.build_id, id.bytes, sizeof(record.build_id));
	} else {
		record.major = mapping->major;
		record.minor = mapping->minor;
		record.inode = mapping->inode;
	}
	sink_index_next(sink);
	sink_put_event(sink, at, PERF_RECORD_MMAP2, misc, &record, sizeof(record), path);
}
