/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Looking for a file that belongs to a program's debug information. libdw can find some of them,
 * but only in our own root, and it takes whatever has the right name.
 */
#ifndef DSTRACE_DEBUG_SEARCH_H
#define DSTRACE_DEBUG_SEARCH_H

#include <limits.h>

#include <dstrace/files.h>

#include "debug/sections.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* Where the files of one program may be. */
struct debug_search {
	int root;			     /* ours is tried after it */
	char path[PATH_MAX];		     /* of the program, below @root */
	struct timespec linked;		     /* the program's mtime; 0 if that is not known */
	struct dstrace_file_watcher watcher; /* of requests to servers */
	void (*warn)(void *context, const char *message); /* of faults in files; may be NULL */
	void *warn_context;

	/* Copies, which come first. It gives 0 or a negative errno, for each of @kept_places. */
	int (*open_kept)(const struct debug_search *search, unsigned int place, const char *member,
			 struct part *part);
	unsigned int kept_places;
	const void *store; /* these two are for it */
	const void *entry;

	/* No server is asked, and only copies are mapped: a build may truncate any other file. */
	bool is_recording;
};

/* One that was found. It starts as all zeros, and is open while it has an @elf. */
struct debug_file {
	Elf *elf;
	struct part part; /* the finder may close it early, unless it is recording */
	struct mapped_part mapped;
	section_buffers_t buffers;
	bool is_kept;
	char *path;	      /* NULL for a copy, and for what a server sent */
	int root;	      /* with @path */
	struct timespec made; /* likewise */
};

/* The search for one file. */
struct hunt {
	const struct debug_search *search;
	struct debug_file *file;
	/* NULL if @file is the one, or else why not: "" if that is not worth telling. */
	const char *(*refuse)(struct hunt *hunt);
	void *wanted; /* for @refuse */

	const char *cause; /* why the first file that was there was refused; or NULL */
	char culprit[PATH_MAX];
};

/* For the program @file, which is at @path, with no copies. @watcher may be NULL. */
struct debug_search debug_search_at(const struct part *file, int root, const char *path,
				    const struct dstrace_file_watcher *watcher);

void debug_warn(const struct debug_search *search, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Each is true if it has opened the file. */
bool hunt_kept(struct hunt *hunt, const char *member);
bool hunt_at(struct hunt *hunt, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool hunt_by_build_id(struct hunt *hunt, const struct build_id *id);
bool hunt_on_servers(struct hunt *hunt, const struct build_id *id);

/*
 * Tries @name in the folder of @path, and in that of each file to which @path links in turn. If
 * @is_suffix, it is put after the names of those files instead.
 */
bool hunt_beside(struct hunt *hunt, int root, const char *path, const char *name, bool is_suffix);

void debug_file_close(struct debug_file *file);

#endif
