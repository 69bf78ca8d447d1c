// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/procfs.h"
#include "keep/mapped_file.h"

/* How well a candidate must agree with the device and inode of the mapping. */
enum match {
	MATCH_EXACTLY,
	MATCH_INODE,   /* where stat() has another device than the mapping: btrfs, 9p, overlayfs */
	MATCH_ITS_PATH /* in the task's own root; on overlayfs the inode can differ too */
};

struct search {
	struct part *file;
	struct stat *status;
	const struct dstrace_writer_mapping *mapping;
	int failure; /* -ENOENT, unless a candidate could not be read */
};

int task_root_open(pid_t tid)
{
	char path[32];
	int fd;

	(void)snprintf(path, sizeof(path), "/proc/%d/root", tid);
	fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? OUR_ROOT : fd;
}

static bool matches(const struct search *search, enum match match)
{
	const struct dstrace_writer_mapping *mapping = search->mapping;
	bool same_inode = search->status->st_ino == mapping->inode;
	dev_t device = makedev(mapping->major, mapping->minor);
	struct statfs system;

	if (same_inode && (!device || search->status->st_dev == device))
		return true;
	if (match == MATCH_EXACTLY || fstatfs(search->file->fd, &system))
		return false;
	if (system.f_type == OVERLAYFS_SUPER_MAGIC)
		return same_inode || match == MATCH_ITS_PATH;
	return same_inode &&
	       ((uint32_t)system.f_type == BTRFS_SUPER_MAGIC || system.f_type == V9FS_MAGIC);
}

static bool try_path(struct search *search, int root, const char *path, enum match match)
{
	int err = part_open(search->file, root, path, search->status);

	if (!err && matches(search, match))
		return true;
	if (err && err != -ENOENT && err != -ENOTDIR && err != -ENOEXEC &&
	    path == search->mapping->path)
		search->failure = err;
	part_close(search->file);
	return false;
}

static bool try_root_of(struct search *search, pid_t tid, enum match match)
{
	int root = tid > 0 ? task_root_open(tid) : OUR_ROOT;
	bool found = root != OUR_ROOT && try_path(search, root, search->mapping->path, match);

	if (root != OUR_ROOT)
		close(root);
	return found;
}

/* These reach a file that has been deleted. The first needs CAP_SYS_ADMIN. */
static bool try_links(struct search *search, pid_t tid)
{
	const struct dstrace_writer_mapping *mapping = search->mapping;
	char path[80];

	(void)snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
		       mapping->start, mapping->start + mapping->length);
	if (try_path(search, OUR_ROOT, path, MATCH_INODE))
		return true;
	(void)snprintf(path, sizeof(path), "/proc/%d/exe", tid);
	return try_path(search, OUR_ROOT, path, MATCH_INODE);
}

static void remember(struct neighbours *neighbours, pid_t tid)
{
	size_t count = ARRAY_SIZE(neighbours->tids), slot = count;

	for (size_t i = 0; i < count; i++) {
		if (neighbours->tids[i] == tid)
			return;
		if (slot == count && (!neighbours->tids[i] || thread_is_dead(neighbours->tids[i])))
			slot = i;
	}
	neighbours->tids[slot < count ? slot : neighbours->next++ % count] = tid;
}

static bool find(struct search *search, pid_t tid, struct neighbours *neighbours)
{
	const char *path = search->mapping->path;

	if (try_path(search, OUR_ROOT, path, MATCH_EXACTLY))
		return true;
	if (try_links(search, tid) || try_root_of(search, tid, MATCH_ITS_PATH)) {
		remember(neighbours, tid);
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(neighbours->tids); i++) {
		if (try_root_of(search, neighbours->tids[i], MATCH_INODE))
			return true;
	}
	return try_path(search, OUR_ROOT, path, MATCH_INODE);
}

static int has_inode(const struct dstrace_writer_mapping *mapping, void *status)
{
	return mapping->inode == ((const struct stat *)status)->st_ino;
}

int mapped_file_open(struct part *file, struct stat *status, pid_t tid,
		     const struct dstrace_writer_mapping *mapping, int64_t mapped_at,
		     struct neighbours *neighbours)
{
	struct search search = { file, status, mapping, -ENOENT };

	if (!find(&search, tid, neighbours))
		return search.failure;
	/*
	 * A program that is built again often gets the same inode number, but not while a task
	 * still has the old one mapped.
	 */
	if (time_in_ns(&status->st_ctim) <= mapped_at ||
	    (status->st_ino == mapping->inode && visit_maps(tid, true, has_inode, status)))
		return 0;
	part_close(file);
	return -ESTALE;
}
