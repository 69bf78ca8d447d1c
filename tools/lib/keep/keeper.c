// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A mapping names its file by device and inode. One inode can hold several programs in turn, so
 * each has a list of versions, and a mapping is of the last version before it.
 */
#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/procfs.h"
#include "base/table.h"
#include "keep/copier.h"
#include "keep/keeper.h"
#include "keep/mapped_file.h"

/* A file's times move in ticks, so for this long after a change another may leave them alone. */
#define SETTLING_NS (NS_PER_SECOND / 20)

/* The longest that the module can take from offering a file to logging its mapping. */
#define LOGGING_NS (NS_PER_SECOND / 10)

struct version {
	uint64_t time;
	struct identity identity;
	bool is_handed;			/* by the module, which hands over any later one too */
	struct dstrace_ioc_file handed; /* its fd is -1 once @identity is set */
	struct version *older;
};

struct inode_versions {
	struct version *newest;
	/* Saves reading the file again: how it looked when it was last identified. */
	struct stat status;
	bool settled;
	struct identity identity;
};

struct keeper {
	struct arena arena;
	struct table inodes; /* struct inode_versions */
	struct copier *copier;
	struct jit_watch jits;
	struct neighbours neighbours;
	int64_t started;       /* by CLOCK_REALTIME */
	uint64_t dropped_time; /* of the last file that the module had no room for */
	bool expects_notices;
};

struct keeper *keeper_open(void)
{
	struct keeper *keeper = calloc(1, sizeof(*keeper));

	if (!keeper)
		return NULL;
	keeper->started = clock_in_ns(CLOCK_REALTIME);
	keeper->copier = copier_open();
	if (keeper->copier)
		return keeper;
	free(keeper);
	return NULL;
}

void handed_file_close(struct dstrace_ioc_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	if (file->root >= 0)
		close(file->root);
	file->fd = file->root = -1;
}

void keeper_close(struct keeper *keeper)
{
	if (!keeper)
		return;
	for (size_t i = 0; i < keeper->inodes.room; i++) {
		const struct inode_versions *inode = keeper->inodes.slots[i].value;

		for (struct version *at = inode ? inode->newest : NULL; at; at = at->older)
			handed_file_close(&at->handed);
	}
	jit_watch_free(&keeper->jits);
	copier_close(keeper->copier);
	free(keeper->inodes.slots);
	arena_free(&keeper->arena);
	free(keeper);
}

static struct inode_versions *find_inode(struct keeper *keeper, uint32_t major, uint32_t minor,
					 uint64_t number)
{
	uint64_t key = hash_number(number) ^ ((uint64_t)major << 32 | minor);
	struct inode_versions *inode = table_get(&keeper->inodes, key);

	if (inode)
		return inode;
	inode = arena_alloc(&keeper->arena, sizeof(*inode));
	return inode && table_put(&keeper->inodes, key, inode) ? inode : NULL;
}

/* The link to the last version up to @time, or to the end of the list. */
static struct version **link_at(struct inode_versions *inode, uint64_t time)
{
	struct version **link = &inode->newest;

	while (*link && (*link)->time > time)
		link = &(*link)->older;
	return link;
}

static struct version *add_version(struct keeper *keeper, struct inode_versions *inode,
				   uint64_t time)
{
	struct version *version = arena_alloc(&keeper->arena, sizeof(*version));
	struct version **link = link_at(inode, time);

	if (version) {
		*version = (struct version){ .time = time,
					     .handed = { .fd = -1, .root = -1 },
					     .older = *link };
		*link = version;
	}
	return version;
}

void keeper_take(struct keeper *keeper, const struct dstrace_ioc_file *given)
{
	struct dstrace_ioc_file file = *given;
	struct inode_versions *inode =
		file.time ? find_inode(keeper, file.major, file.minor, file.inode) : NULL;
	struct version *version = inode ? add_version(keeper, inode, file.time) : NULL;

	keeper->dropped_time = MAX(keeper->dropped_time, file.dropped_time);
	if (!version) {
		handed_file_close(&file);
		return;
	}
	version->identity.verdict = FILE_GONE;
	version->is_handed = file.fd >= 0;
	version->handed = file;
}

static bool looks_the_same(const struct stat *now, const struct stat *then)
{
	return now->st_dev == then->st_dev && now->st_ino == then->st_ino &&
	       now->st_size == then->st_size &&
	       time_in_ns(&now->st_ctim) == time_in_ns(&then->st_ctim);
}

static bool is_written_since(const struct part *file, const struct stat *then)
{
	struct stat now;

	return fstat(file->fd, &now) || now.st_size != then->st_size ||
	       time_in_ns(&now.st_mtim) != time_in_ns(&then->st_mtim);
}

/* Takes over @file, and @root unless that is -1, which stands for the root of @tid. */
static struct identity identify(struct keeper *keeper, struct inode_versions *inode,
				struct part file, const struct stat *status, int root, pid_t tid,
				const char *path)
{
	bool known = inode->settled && looks_the_same(status, &inode->status);
	struct identity identity = inode->identity;

	if (!known) {
		inode->status = *status;
		inode->settled = llabs(clock_in_ns(CLOCK_REALTIME) - time_in_ns(&status->st_ctim)) >
				 SETTLING_NS;
		identity.verdict =
			file_id_of_part(&identity.id, &file) ? FILE_UNREADABLE : FILE_KNOWN;
		if (is_written_since(&file, status))
			identity.verdict = FILE_WRITTEN;
		inode->identity = identity;
	}
	if (!known && identity.verdict == FILE_KNOWN) {
		copier_add(keeper->copier, file, root < 0 ? task_root_open(tid) : root, path,
			   &identity.id);
		return identity;
	}
	part_close(&file);
	if (root >= 0)
		close(root);
	return identity;
}

static void identify_handed(struct keeper *keeper, struct inode_versions *inode,
			    struct version *version, pid_t tid, const char *path)
{
	struct dstrace_ioc_file *handed = &version->handed;
	struct stat status;
	struct part file;

	if (part_reopen(&file, handed->fd, &status)) {
		version->identity.verdict = FILE_UNREADABLE;
	} else if ((uint64_t)status.st_size == handed->file_size &&
		   (uint64_t)time_in_ns(&status.st_mtim) == handed->modified) {
		version->identity = identify(keeper, inode, file, &status, handed->root, tid, path);
		handed->root = -1;
	} else {
		/* Perhaps it was only touched, but nothing can tell what was mapped any more. */
		version->identity.verdict = FILE_WRITTEN;
		part_close(&file);
	}
	handed_file_close(handed);
}

static struct identity identify_by_path(struct keeper *keeper, struct inode_versions *inode,
					const struct dstrace_origin *at,
					const struct dstrace_writer_mapping *mapping)
{
	int64_t mapped_at = realtime_of(at->time);
	struct stat status;
	struct part file;
	int err;

	/* One from before the recording is still mapped, or was made up by the writer's caller. */
	if (mapped_at < keeper->started)
		mapped_at = INT64_MAX;
	err = mapped_file_open(&file, &status, at->tid, mapping, mapped_at, &keeper->neighbours);
	if (err == -ESTALE)
		return (struct identity){ .verdict = FILE_WRITTEN };
	if (err)
		return (struct identity){ .verdict = err == -ENOENT ? FILE_GONE : FILE_UNREADABLE };
	return identify(keeper, inode, file, &status, -1, at->tid, mapping->path);
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

bool mapping_has_file(const struct dstrace_writer_mapping *mapping)
{
	const char *path = mapping->path;

	/* A private mapping of a memfd is how a program is run or loaded from memory. */
	return path && *path == '/' && !starts_with(path, "//") &&
	       !starts_with(path, "/dev/zero") && !starts_with(path, "/anon_hugepage") &&
	       !starts_with(path, "/SYSV") &&
	       !(starts_with(path, "/memfd:") && (mapping->flags & MAP_SHARED));
}

static bool identity_equal(const struct identity *a, const struct identity *b)
{
	return a->verdict == b->verdict &&
	       (a->verdict != FILE_KNOWN || file_id_equal(&a->id, &b->id));
}

struct identity keeper_notice(struct keeper *keeper, const struct dstrace_origin *at,
			      const struct dstrace_writer_mapping *mapping)
{
	struct inode_versions *inode = NULL;
	struct identity identity = { .verdict = FILE_UNREADABLE };
	struct version *version;

	if (mapping->path && *mapping->path == '/')
		inode = find_inode(keeper, mapping->major, mapping->minor, mapping->inode);
	version = inode ? *link_at(inode, at->time) : NULL;
	jit_watch_notice(&keeper->jits, at, mapping, version ? version->handed.fd : -1);
	if (!inode || !mapping_has_file(mapping)) {
		if (version)
			handed_file_close(&version->handed);
		return identity;
	}
	if (version && version->handed.fd >= 0)
		identify_handed(keeper, inode, version, at->tid, mapping->path);
	/* A file that the module dropped may have been a later version. */
	if (version && version->is_handed &&
	    (version->time > keeper->dropped_time || at->time > keeper->dropped_time + LOGGING_NS))
		return version->identity;

	identity = identify_by_path(keeper, inode, at, mapping);
	if (!version || !identity_equal(&version->identity, &identity)) {
		version = add_version(keeper, inode, at->time);
		if (version)
			version->identity = identity;
	}
	return identity;
}

void keeper_expect_notices(struct keeper *keeper)
{
	keeper->expects_notices = true;
}

struct identity keeper_identify(struct keeper *keeper, const struct dstrace_origin *at,
				const struct dstrace_writer_mapping *mapping)
{
	struct inode_versions *inode =
		keeper->expects_notices && mapping_has_file(mapping)
			? find_inode(keeper, mapping->major, mapping->minor, mapping->inode)
			: NULL;
	const struct version *version = inode ? *link_at(inode, at->time) : NULL;

	if (version && version->handed.fd < 0)
		return version->identity;
	return keeper_notice(keeper, at, mapping);
}

struct jit_watch *keeper_jits(struct keeper *keeper)
{
	return &keeper->jits;
}

int keeper_wait(struct keeper *keeper, struct dstrace_error *error)
{
	return copier_wait(keeper->copier, error);
}
