// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/caller.h"
#include "base/clock.h"
#include "store/cache_prune.h"

struct cache_entry {
	char key[FILE_KEY_SIZE];
	uint64_t bytes;
	struct timespec used;
};

struct entries {
	ARRAY(struct cache_entry) list; /* the last used first */
	uint64_t bytes;
};

/* DSTRACE_CACHE may name a folder that holds other things too. */
static bool is_key(const char *name)
{
	return strlen(name) == FILE_KEY_SIZE - 1 && name[FILE_KEY_BUILD_ID] == '-' &&
	       !name[strspn(name, "0123456789abcdef-")];
}

static DIR *open_folder(int above, const char *name)
{
	int fd = openat(above, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (!folder && fd >= 0)
		close(fd);
	return folder;
}

/* Returns the size of the members that are there afterwards. */
static uint64_t visit_members(const struct cache *cache, const char *key, bool remove)
{
	DIR *folder = open_folder(cache->fd, key);
	const struct dirent *member;
	struct stat status;
	uint64_t bytes = 0;

	while (folder && (member = readdir(folder))) {
		if (!fstatat(dirfd(folder), member->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode) &&
		    (!remove || unlinkat(dirfd(folder), member->d_name, 0)))
			bytes += status.st_size;
	}
	if (folder)
		closedir(folder);
	return bytes;
}

static int by_last_use(const void *left, const void *right)
{
	const struct cache_entry *a = left, *b = right;

	return time_is_later(&b->used, &a->used) - time_is_later(&a->used, &b->used)
		       ?: strcmp(a->key, b->key);
}

static int list_entries(const struct cache *cache, struct entries *entries)
{
	DIR *folder = open_folder(cache->fd, ".");
	const struct dirent *found;
	int err = 0;

	if (!folder)
		return -errno;
	while (!err && (found = readdir(folder))) {
		struct cache_entry entry;
		struct stat status;

		if (!is_key(found->d_name) || fstatat(cache->fd, found->d_name, &status, 0))
			continue;
		memcpy(entry.key, found->d_name, sizeof(entry.key));
		entry.bytes = visit_members(cache, entry.key, false);
		entry.used = status.st_mtim;
		entries->bytes += entry.bytes;
		err = array_add(&entries->list, entry) ? 0 : -ENOMEM;
	}
	closedir(folder);
	if (entries->list.count)
		qsort(entries->list.at, entries->list.count, sizeof(*entries->list.at),
		      by_last_use);
	return err;
}

static int remove_oldest(const struct cache *cache, struct entries *entries, uint64_t most)
{
	while (entries->list.count && (entries->bytes > most || !most)) {
		const struct cache_entry *entry = &entries->list.at[entries->list.count - 1];

		visit_members(cache, entry->key, true);
		/* Another recorder may be adding to it, or removing it too. */
		if (unlinkat(cache->fd, entry->key, AT_REMOVEDIR) && errno != ENOENT &&
		    errno != ENOTEMPTY)
			return -errno;
		entries->bytes -= entry->bytes;
		entries->list.count--;
	}
	return 0;
}

int cache_prune(const struct cache *cache, uint64_t most, const struct timespec *spared,
		uint64_t *left)
{
	struct entries entries = { 0 };
	int err = list_entries(cache, &entries);
	uint64_t spared_bytes = 0;

	for (size_t i = 0; spared && i < entries.list.count; i++)
		spared_bytes += time_is_later(spared, &entries.list.at[i].used)
					? 0
					: entries.list.at[i].bytes;
	if (!err && spared_bytes <= most)
		err = remove_oldest(cache, &entries, most);
	*left = entries.bytes;
	free(entries.list.at);
	return err;
}

static void report_entry(const struct cache *cache, const struct cache_entry *entry,
			 const struct dstrace_cache_request *request)
{
	char path[PATH_MAX];
	ssize_t size;
	int fd;

	/* Not with cache_open_member(), since to be listed is no use. */
	(void)snprintf(path, sizeof(path), "%s/" MEMBER_PATH, entry->key);
	fd = openat(cache->fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	size = fd < 0 ? 0 : read(fd, path, sizeof(path) - 1);
	path[MAX(size, 0)] = '\0';
	if (fd >= 0)
		close(fd);
	request->report(request->context, &(struct dstrace_cache_entry){
						  sizeof(struct dstrace_cache_entry), entry->key,
						  path, entry->bytes, entry->used.tv_sec });
}

static int visit_cache(const struct cache *cache, struct dstrace_cache_request *request)
{
	struct entries entries = { 0 };
	int err = list_entries(cache, &entries);
	uint64_t bytes = entries.bytes, count = entries.list.count;

	if (!err && request->prune)
		err = remove_oldest(cache, &entries, request->keep_bytes);
	for (size_t i = 0; !err && request->report && i < entries.list.count; i++)
		report_entry(cache, &entries.list.at[i], request);
	request->bytes += entries.bytes;
	request->entries += entries.list.count;
	request->removed_bytes += bytes - entries.bytes;
	request->removed_entries += count - entries.list.count;
	free(entries.list.at);
	return err;
}

int dstrace_cache_visit(struct dstrace_cache_request *theirs, struct dstrace_error *error)
{
	struct dstrace_cache_request request;
	bool found = false;
	int err = dstrace_copy_struct(&request, sizeof(request), theirs, error)
			  ?: cache_limit(&request.limit, error);

	if (err)
		return err;
	request.bytes = request.entries = request.removed_bytes = request.removed_entries = 0;
	for (enum cache_place place = 0; place < CACHE_PLACES && !err; place++) {
		struct cache cache;

		cache_open(&cache, place);
		if (place == CACHE_AT_HOME || (cache.fd >= 0 && !found))
			(void)snprintf(request.path, sizeof(request.path), "%s", cache.path);
		found |= cache.fd >= 0;
		err = cache.fd < 0 ? 0 : visit_cache(&cache, &request);
		if (err)
			dstrace_describe(error, err, "cannot %s %s: %s",
					 request.prune ? "prune" : "read", cache.path,
					 strerror(-err));
		cache_close(&cache);
	}
	give_struct(theirs, &request, sizeof(request));
	return err;
}
