/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The user's cache of the files that recordings mapped. Each file has an entry: a folder that is
 * named by file_id_key(), and holds the members below. An entry's mtime is its last use.
 */
#ifndef DSTRACE_STORE_CACHE_H
#define DSTRACE_STORE_CACHE_H

#include <limits.h>

#include <dstrace/files.h>

#include "store/file_id.h"

#define MEMBER_PROGRAM "program" /* or library */
#define MEMBER_DEBUG   "debug"
#define MEMBER_SHARED  "shared"	 /* dwz's file */
#define MEMBER_PACKAGE "dwp"	 /* each .dwo file is "dwo-" and a hash of its path */
#define MEMBER_LACKING "lacking" /* empty; it is there while one of those three is not */
#define MEMBER_SOURCES "sources" /* see source_list.h */
#define MEMBER_PATH    "path"	 /* where the program was, for people */

/* Where the cache should be, and where it is for a user who has no home to write to. */
enum cache_place {
	CACHE_AT_HOME,
	CACHE_IN_VAR_TMP,
	CACHE_PLACES,
};

struct cache {
	int fd; /* -1 if there is none */
	char path[PATH_MAX];
};

/* Opens a cache that exists and is the user's own, or else leaves @cache->fd at -1. */
void cache_open(struct cache *cache, enum cache_place place);

/* Opens the cache to add to, and makes it if need be. Leaves -1 and succeeds if it is turned off.
 */
int cache_create(struct cache *cache, struct dstrace_error *error);

void cache_close(struct cache *cache);

/* Also marks the entry as used. A @key of FILE_KEY_BUILD_ID digits fits any digest. */
int cache_open_member(const struct cache *cache, const char *key, const char *member,
		      struct part *part);

/* The most that the cache may hold, in bytes. */
int cache_limit(uint64_t *limit, struct dstrace_error *error);

#endif
