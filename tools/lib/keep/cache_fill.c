// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A member is written under another name and renamed, so other recorders and readers never see
 * half of one. It is a reflink or a copy: a linker could write through a hard link.
 */
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "keep/cache_fill.h"
#include "store/cache_prune.h"
#include "store/debug_file.h"
#include "store/source_list.h"

/* The cache leaves a twentieth of its file system free, or this if that is less. */
#define MOST_RESERVE (2ULL << 30)

struct new_member {
	int fd;
	char temporary[FILE_KEY_SIZE + 32];
	char name[FILE_KEY_SIZE + 32];
};

void cache_filler_init(struct cache_filler *filler)
{
	*filler = (struct cache_filler){ .cache.fd = -1, .problem = DSTRACE_ERROR_INIT };
	clock_gettime(CLOCK_REALTIME_COARSE, &filler->started);
}

static bool open_cache(struct cache_filler *filler)
{
	if (!filler->opened && !cache_limit(&filler->limit, &filler->problem))
		cache_create(&filler->cache, &filler->problem);
	filler->opened = true;
	return filler->cache.fd >= 0;
}

/* -EDQUOT if the cache's own limit is in the way. */
static int make_room(struct cache_filler *filler, uint64_t size)
{
	struct statvfs system;
	int err = 0;

	if (size > filler->limit)
		return -EDQUOT;
	if (!fstatvfs(filler->cache.fd, &system) && system.f_blocks &&
	    (uint64_t)system.f_bavail * system.f_frsize <
		    size + MIN((uint64_t)system.f_blocks * system.f_frsize / 20, MOST_RESERVE))
		return -ENOSPC;
	if (!filler->measured || filler->bytes + size > filler->limit)
		err = cache_prune(&filler->cache, filler->limit - size, &filler->started,
				  &filler->bytes);
	filler->measured = !err;
	if (err || filler->bytes + size > filler->limit)
		return err ?: -EDQUOT;
	filler->bytes += size;
	return 0;
}

static int begin_member(const struct cache *cache, const char *key, const char *name,
			struct new_member *member)
{
	(void)snprintf(member->name, sizeof(member->name), "%s/%s", key, name);
	/* Recorders in two PID namespaces can have one thread id, but then O_EXCL fails. */
	(void)snprintf(member->temporary, sizeof(member->temporary), "%s/new-%x-%x", key, gettid(),
		       (unsigned int)time(NULL));
	if (mkdirat(cache->fd, key, 0700) && errno != EEXIST)
		return -errno;
	member->fd =
		openat(cache->fd, member->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return member->fd < 0 ? -errno : 0;
}

/* Keeps the member unless @err is set. */
static int end_member(const struct cache *cache, struct new_member *member, int err)
{
	if (close(member->fd) && !err)
		err = -errno;
	if (!err && renameat(cache->fd, member->temporary, cache->fd, member->name))
		err = -errno;
	if (err)
		unlinkat(cache->fd, member->temporary, 0);
	return err;
}

/* With an @id, the copy must turn out to have it: the file may have been rewritten meanwhile. */
static int copy_member(struct cache_filler *filler, const char *key, const char *name,
		       const struct part *part, const struct file_id *id)
{
	struct new_member member = { .fd = -1 };
	struct file_id copied;
	int err = make_room(filler, part->size) ?: begin_member(&filler->cache, key, name, &member);

	if (err)
		return err;
	err = ioctl(member.fd, FICLONE, part->fd) ? part_send(part, member.fd) : 0;
	if (!err && id &&
	    (file_id_of_part(&copied, &(struct part){ member.fd, 0, part->size }) ||
	     !file_id_equal(&copied, id)))
		err = -ENODATA;
	return end_member(&filler->cache, &member, err);
}

static int put_path(struct cache_filler *filler, const char *key, const char *path)
{
	struct new_member member = { .fd = -1 };
	int err = make_room(filler, strlen(path))
			  ?: begin_member(&filler->cache, key, MEMBER_PATH, &member);

	return err
		       ?: end_member(&filler->cache, &member,
				     write(member.fd, path, strlen(path)) < 0 ? -errno : 0);
}

static int put_sources(struct cache_filler *filler, const char *key, Elf *elf,
		       const struct kept_file *file)
{
	struct new_member member = { .fd = -1 };
	struct stat built;
	FILE *out;
	int err = fstat(file->part.fd, &built)
			  ? -errno
			  : begin_member(&filler->cache, key, MEMBER_SOURCES, &member);

	if (err)
		return err;
	out = fdopen(fcntl(member.fd, F_DUPFD_CLOEXEC, 0), "w");
	if (!out)
		return end_member(&filler->cache, &member, -errno);
	if (elf)
		source_list_write(out, elf, file->root, &built);
	err = fflush(out) || ferror(out) ? -ENOSPC : make_room(filler, ftello(out));
	(void)fclose(out);
	return end_member(&filler->cache, &member, err);
}

/* 0 if there is none. */
static uint64_t member_size(const struct cache *cache, const char *key, const char *name)
{
	struct part part;
	uint64_t size = cache_open_member(cache, key, name, &part) ? 0 : part.size + 1;

	part_close(&part);
	return size;
}

/* A file has the same key with and without its DWARF, so the larger one is kept. */
static bool has_program(const struct cache *cache, const char *key, const struct kept_file *file)
{
	return member_size(cache, key, MEMBER_PROGRAM) > file->part.size;
}

static bool has_dwarf(const struct part *part)
{
	Elf *elf = elf_begin(part->fd, ELF_C_READ, NULL);
	bool found = elf && debug_section(elf, ".debug_info");

	elf_end(elf);
	return found;
}

/* A debug file that says more than the entry does. One may have been installed since. */
static bool find_new_debug(const struct cache *cache, const char *key, const struct kept_file *file,
			   struct part *debug)
{
	struct part kept;
	bool has_one = !cache_open_member(cache, key, MEMBER_DEBUG, &kept);
	bool found, complete = has_dwarf(has_one ? &kept : &file->part);
	Elf *elf;

	part_close(&kept);
	if (complete)
		return false;
	elf = elf_begin(file->part.fd, ELF_C_READ, NULL);
	found = elf && debug_file_find(elf, file->root, file->path, debug);
	elf_end(elf);
	if (found && has_one && !has_dwarf(debug))
		part_close(debug);
	return found && debug->fd >= 0;
}

/* A list that doubts a source is made again once the program has been built again. */
static bool has_sources(const struct cache *cache, const char *key, const struct kept_file *file)
{
	struct mapped_part list = { 0 };
	struct listed_source source;
	struct stat listed, program;
	struct part part;
	bool good = !cache_open_member(cache, key, MEMBER_SOURCES, &part);

	if (good && !fstat(part.fd, &listed) && !fstat(file->part.fd, &program) &&
	    !time_is_later(&listed.st_mtim, &program.st_mtim))
		part_map(&part, &list);
	for (size_t at = 0; good && source_list_next(&list, &at, &source);)
		good = !source.header.is_newer;
	part_unmap(&list);
	part_close(&part);
	return good;
}

bool cache_is_filled(struct cache_filler *filler, const struct kept_file *file)
{
	struct part debug = { .fd = -1 };
	char key[FILE_KEY_SIZE];
	bool filled;

	if (!open_cache(filler))
		return true;
	file_id_key(&file->id, key);
	filled = has_program(&filler->cache, key, file) && has_sources(&filler->cache, key, file) &&
		 !find_new_debug(&filler->cache, key, file, &debug);
	part_close(&debug);
	return filled;
}

/* Maps the cache's copy, which nothing truncates. */
static int list_sources(struct cache_filler *filler, const char *key, const struct kept_file *file)
{
	struct mapped_part mapped = { 0 };
	struct part part;
	int err;

	if (!cache_open_member(&filler->cache, key, MEMBER_DEBUG, &part) ||
	    !cache_open_member(&filler->cache, key, MEMBER_PROGRAM, &part))
		part_map_elf(&part, &mapped);
	part_close(&part);
	err = put_sources(filler, key, mapped.elf, file);
	part_unmap(&mapped);
	return err;
}

static int fill_entry(struct cache_filler *filler, const struct kept_file *file)
{
	const struct cache *cache = &filler->cache;
	char key[FILE_KEY_SIZE];
	struct part debug;
	bool added = false;
	int err = 0;

	file_id_key(&file->id, key);
	if (!has_program(cache, key, file)) {
		err = copy_member(filler, key, MEMBER_PROGRAM, &file->part, &file->id)
			      ?: put_path(filler, key, file->path);
		added = true;
	}
	if (!err && find_new_debug(cache, key, file, &debug)) {
		err = copy_member(filler, key, MEMBER_DEBUG, &debug, NULL);
		part_close(&debug);
		added = true;
	}
	if (!err && (added || !has_sources(cache, key, file)))
		err = list_sources(filler, key, file);
	return err;
}

void cache_fill(struct cache_filler *filler, const struct kept_file *file)
{
	int err = open_cache(filler) ? fill_entry(filler, file) : 0;

	if (!err || filler->problem.code)
		return;
	dstrace_describe(
		&filler->problem, err,
		"cannot keep %s in %s: %s. The recording will lose its names if it changes%s.",
		file->path, filler->cache.path,
		err == -EDQUOT	  ? "it does not fit"
		: err == -ENODATA ? "it was being rewritten"
				  : strerror(-err),
		err == -EDQUOT	 ? "; raise DSTRACE_CACHE_SIZE"
		: err == -ENOSPC ? "; make room, or set DSTRACE_CACHE to another folder"
				 : "");
}

void cache_filler_end(struct cache_filler *filler)
{
	/* Other recorders may have been adding too. */
	if (filler->measured)
		cache_prune(&filler->cache, filler->limit, NULL, &filler->bytes);
	cache_close(&filler->cache);
}
