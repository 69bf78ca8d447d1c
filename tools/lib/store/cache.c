// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "store/cache.h"

#define FOLDER	      "dstrace-files"
#define DEFAULT_LIMIT (5ULL << 30)

static const char *setting(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

/* False if there is no such place. */
static bool name_place(char path[PATH_MAX], enum cache_place place)
{
	const char *chosen = setting("DSTRACE_CACHE"), *caches = setting("XDG_CACHE_HOME");
	const char *home = setting("HOME");
	int length = 0;

	if (chosen && place == CACHE_AT_HOME && strcmp(chosen, "off") != 0)
		length = snprintf(path, PATH_MAX, "%s", chosen);
	else if (chosen)
		return false;
	else if (place == CACHE_IN_VAR_TMP)
		length = snprintf(path, PATH_MAX, "/var/tmp/" FOLDER "-%u", geteuid());
	else if (caches && *caches == '/')
		length = snprintf(path, PATH_MAX, "%s/" FOLDER, caches);
	else if (home)
		length = snprintf(path, PATH_MAX, "%s/.cache/" FOLDER, home);
	return length > 0 && length < PATH_MAX;
}

/* Whoever else could write there could choose the names in our traces. */
static int open_own_folder(struct cache *cache, enum cache_place place)
{
	int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
	int fd = open(cache->path, place == CACHE_IN_VAR_TMP ? flags | O_NOFOLLOW : flags);
	struct stat status;

	if (fd < 0)
		return -errno;
	if (fstat(fd, &status) || status.st_uid != geteuid() || (status.st_mode & S_ISVTX)) {
		close(fd);
		return -EPERM;
	}
	cache->fd = fd;
	return 0;
}

void cache_open(struct cache *cache, enum cache_place place)
{
	cache->fd = -1;
	cache->path[0] = '\0';
	if (name_place(cache->path, place))
		open_own_folder(cache, place);
}

/* "sudo -E" keeps the HOME of the user who ran it, where root should make nothing. */
static bool may_make_in(const struct stat *folder)
{
	return setting("DSTRACE_CACHE") || folder->st_uid == geteuid() ||
	       (folder->st_mode & S_ISVTX);
}

/* Makes @path, and the folders above it that are missing. */
static int make_folders(const char *path)
{
	struct stat above = { .st_uid = geteuid() };
	char start[PATH_MAX];

	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		(void)snprintf(start, sizeof(start), "%.*s", (int)(end - path), path);
		if (!stat(start, &above))
			continue;
		if (errno != ENOENT)
			return -errno;
		if (!may_make_in(&above))
			return -EPERM;
		if ((mkdir(start, 0700) && errno != EEXIST) || stat(start, &above))
			return -errno;
	}
	return 0;
}

static int create_place(struct cache *cache, enum cache_place place)
{
	int err = open_own_folder(cache, place);

	if (err == -ENOENT)
		err = make_folders(cache->path) ?: open_own_folder(cache, place);
	/* This also finds a file system that is read-only. */
	if (!err && fchmod(cache->fd, 0700)) {
		err = -errno;
		cache_close(cache);
	}
	return err;
}

int cache_create(struct cache *cache, struct dstrace_error *error)
{
	int err = 0;

	cache->fd = -1;
	for (enum cache_place place = 0; place < CACHE_PLACES && cache->fd < 0; place++) {
		if (name_place(cache->path, place))
			err = create_place(cache, place);
	}
	if (!err)
		return 0;
	return dstrace_fail(
		error, err,
		"cannot keep the mapped files in %s: %s. The recording will lose the names of any that change; set DSTRACE_CACHE to a folder of your own.",
		cache->path, err == -EPERM ? "it is not yours alone" : strerror(-err));
}

void cache_close(struct cache *cache)
{
	if (cache->fd >= 0)
		close(cache->fd);
	cache->fd = -1;
}

static int open_member(const struct cache *cache, const char *entry, const char *member,
		       struct part *part)
{
	char name[PATH_MAX];
	struct stat status;

	(void)snprintf(name, sizeof(name), "%s/%s", entry, member);
	*part = (struct part){ .fd = openat(cache->fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	if (part->fd < 0 || fstat(part->fd, &status)) {
		part_close(part);
		return -ENOENT;
	}
	part->size = status.st_size;
	utimensat(cache->fd, entry, NULL, 0);
	return 0;
}

int cache_open_member(const struct cache *cache, const char *key, const char *member,
		      struct part *part)
{
	struct dirent **entries;
	int count, err = -ENOENT;

	*part = (struct part){ .fd = -1 };
	if (cache->fd < 0)
		return -ENOENT;
	if (strlen(key) != FILE_KEY_BUILD_ID)
		return open_member(cache, key, member, part);
	count = scandirat(cache->fd, ".", &entries, NULL, NULL);
	for (int i = 0; i < count; i++) {
		if (err && !strncmp(entries[i]->d_name, key, FILE_KEY_BUILD_ID))
			err = open_member(cache, entries[i]->d_name, member, part);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return err;
}

int cache_limit(uint64_t *limit, struct dstrace_error *error)
{
	const char *text = setting("DSTRACE_CACHE_SIZE");

	*limit = DEFAULT_LIMIT;
	if (!text || dstrace_parse_size(text, limit))
		return 0;
	return dstrace_fail(error, -EINVAL,
			    "DSTRACE_CACHE_SIZE is '%s'; set it to a size such as 500M or 20G",
			    text);
}
