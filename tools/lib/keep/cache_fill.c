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
#include "debug/debug_info.h"
#include "debug/separate.h"
#include "keep/cache_fill.h"
#include "store/cache_prune.h"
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
	struct stat status;
	int err = make_room(filler, part->size) ?: begin_member(&filler->cache, key, name, &member);

	if (err)
		return err;
	err = ioctl(member.fd, FICLONE, part->fd) ? part_send(part, member.fd) : 0;
	if (!err && id &&
	    (file_id_of_part(&copied, &(struct part){ member.fd, 0, part->size }) ||
	     !file_id_equal(&copied, id)))
		err = -ENODATA;
	/* A program's time tells its own .dwo files from later ones. */
	if (!err && id && !fstat(part->fd, &status))
		futimens(member.fd, (struct timespec[]){ status.st_atim, status.st_mtim });
	return end_member(&filler->cache, &member, err);
}

static int put_text(struct cache_filler *filler, const char *key, const char *name,
		    const char *text)
{
	struct new_member member = { .fd = -1 };
	int err =
		make_room(filler, strlen(text)) ?: begin_member(&filler->cache, key, name, &member);

	return err
		       ?: end_member(&filler->cache, &member,
				     write(member.fd, text, strlen(text)) < 0 ? -errno : 0);
}

static int put_sources(struct cache_filler *filler, const char *key, Dwarf *dwarf,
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
	source_list_write(out, dwarf, file->root, &built);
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

static struct debug_search search_for(const struct kept_file *file)
{
	struct debug_search search = debug_search_at(&file->part, file->root, file->path, NULL);

	search.is_recording = true;
	return search;
}

/* A debug file that says more than the entry does. One may have been installed since. */
static bool find_new_debug(const struct cache *cache, const char *key, const struct kept_file *file,
			   struct part *debug)
{
	struct debug_search search;
	struct part kept;
	bool has_one = !cache_open_member(cache, key, MEMBER_DEBUG, &kept);
	bool found, complete = has_dwarf(has_one ? &kept : &file->part);
	Elf *elf;

	part_close(&kept);
	if (complete)
		return false;
	elf = elf_begin(file->part.fd, ELF_C_READ, NULL);
	search = search_for(file);
	found = elf && separate_open_part(debug, elf, &search);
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

/* Whether the entry has what its DWARF names. The list of sources is written last. */
static bool has_named_files(const struct cache *cache, const char *key,
			    const struct kept_file *file)
{
	return has_sources(cache, key, file) && !member_size(cache, key, MEMBER_LACKING);
}

bool cache_is_filled(struct cache_filler *filler, const struct kept_file *file)
{
	struct part debug = { .fd = -1 };
	char key[FILE_KEY_SIZE];
	bool filled;

	if (!open_cache(filler))
		return true;
	file_id_key(&file->id, key);
	filled = has_program(&filler->cache, key, file) &&
		 has_named_files(&filler->cache, key, file) &&
		 !find_new_debug(&filler->cache, key, file, &debug);
	part_close(&debug);
	return filled;
}

struct gathering {
	struct cache_filler *filler;
	const char *key;
	int err;
};

static int open_kept(const struct debug_search *search, unsigned int place, const char *member,
		     struct part *part)
{
	(void)place;
	return cache_open_member(search->store, search->entry, member, part);
}

static void keep_debug_file(void *context, const char *member, const struct part *file,
			    bool is_kept)
{
	struct gathering *gathering = context;

	if (!is_kept && !gathering->err)
		gathering->err = copy_member(gathering->filler, gathering->key, member, file, NULL);
}

static int keep_debug_files(struct cache_filler *filler, const char *key, struct debug_info *debug)
{
	struct gathering gathering = { filler, key, 0 };
	char lacking[FILE_KEY_SIZE + sizeof(MEMBER_LACKING)];

	if (!debug_info_visit_files(debug, keep_debug_file, &gathering) || gathering.err)
		return put_text(filler, key, MEMBER_LACKING, "") ?: gathering.err;
	(void)snprintf(lacking, sizeof(lacking), "%s/" MEMBER_LACKING, key);
	unlinkat(filler->cache.fd, lacking, 0);
	return 0;
}

/* Maps the cache's copy, which nothing truncates. A sound list of sources may be older than edits.
 */
static int keep_named_files(struct cache_filler *filler, const char *key,
			    const struct kept_file *file, bool lists_sources)
{
	struct debug_search search = search_for(file);
	struct mapped_part mapped = { 0 };
	struct debug_info *debug = NULL;
	struct part part;
	int err = 0;

	search.open_kept = open_kept;
	search.kept_places = 1;
	search.store = &filler->cache;
	search.entry = key;
	if (!cache_open_member(&filler->cache, key, MEMBER_PROGRAM, &part) &&
	    !part_map_elf(&part, &mapped))
		debug = debug_info_open(mapped.elf, &search);
	part_close(&part);
	if (debug)
		err = keep_debug_files(filler, key, debug);
	if (lists_sources)
		err = put_sources(filler, key, debug ? debug_info_dwarf(debug) : NULL, file) ?: err;
	debug_info_close(debug);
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
			      ?: put_text(filler, key, MEMBER_PATH, file->path);
		added = true;
	}
	if (!err && find_new_debug(cache, key, file, &debug)) {
		err = copy_member(filler, key, MEMBER_DEBUG, &debug, NULL);
		part_close(&debug);
		added = true;
	}
	if (!err && (added || !has_named_files(cache, key, file)))
		err = keep_named_files(filler, key, file, added || !has_sources(cache, key, file));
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
