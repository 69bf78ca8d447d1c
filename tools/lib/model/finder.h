/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Where a reader looks for the files that a recording names. */
#ifndef DSTRACE_MODEL_FINDER_H
#define DSTRACE_MODEL_FINDER_H

#include "model/machine.h"
#include "store/archive.h"
#include "store/cache.h"

/* The next part of the zstd stream that has a process's JIT map. */
struct saved_jit_part {
	uint64_t position;
	pid_t pid;
	struct bytes bytes;
};

struct finder {
	struct timespec recorded; /* the recording's mtime; 0 if the caller chose the files */
	int sysroot;		  /* or OUR_ROOT */
	struct dstrace_file_watcher watcher;
	struct archive archive;
	struct cache caches[CACHE_PLACES];
	bool saves_jit_maps; /* the recorder would have saved one that was there */
	ARRAY(struct saved_jit_part) jit_parts;
};

void finder_open(struct finder *finder);
void finder_close(struct finder *finder);

/* The name of @object in an archive. */
void object_key(const struct object *object, char key[FILE_KEY_SIZE]);

/* The places that hold members, for @place below: the archive, then the caches. */
#define KEPT_PLACES (1 + CACHE_PLACES)

/* -ENOENT if that place lacks it. @finder may be NULL. */
int finder_open_kept(const struct finder *finder, unsigned int place, const struct object *object,
		     const char *member, struct part *part);

/* Removes the program from a cache, if it is there under its exact key. */
void finder_remove_kept(const struct finder *finder, unsigned int place,
			const struct object *object);

/* @name is "elf" or "debug" in the object's folder of perf's cache. */
int finder_open_perfs(const struct object *object, const char *name, struct part *part);

#endif
