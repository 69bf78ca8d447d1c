/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The files that a recording needs: programs, libraries, debug files and sources.
 *
 * A writer copies each mapped file into the user's cache, so that the recording outlives a rebuild
 * or a container. A reader uses a file only if it is the one that ran. It looks in the recording's
 * archive, in the cache, at the recorded path and in perf's ~/.debug. Last, if DEBUGINFOD_URLS is
 * set, it asks those servers.
 */
#ifndef DSTRACE_FILES_H
#define DSTRACE_FILES_H

#include <dstrace/symbols.h>
#include <dstrace/writer.h>

/*
 * Waits until the files that were mapped so far are in the cache, as the close would. A failure
 * says why some are not, and does not spoil the recording.
 */
DSTRACE_API int dstrace_writer_keep_files(struct dstrace_writer *writer,
					  struct dstrace_error *error);

/* Recorded paths lie below @path. Call it before any cursor or symbols are opened. */
DSTRACE_API int dstrace_trace_set_sysroot(struct dstrace_trace *trace, const char *path,
					  struct dstrace_error *error);

/* A request to debuginfod. */
struct dstrace_fetch {
	size_t size;
	const char *what; /* words to put before @path, such as "the debug information of" */
	const char *path;
	const char *url; /* NULL until a server sends the file */
	uint64_t bytes;
	uint64_t total_bytes; /* 0 if unknown */
	uint64_t milliseconds;
	bool has_ended;
};

/* Either function may be NULL. They may be called from a thread that decodes. */
struct dstrace_file_watcher {
	size_t size;
	/* Told of debug information that cannot be read or fetched. Symbols have their own. */
	void (*warn)(void *context, const char *message);
	/* Told about once a second, and at the end. It must not call the library. */
	void (*fetching)(void *context, const struct dstrace_fetch *fetch);
	void *context;
};

/* Call it before any cursor or symbols are opened. */
DSTRACE_API int dstrace_trace_watch_files(struct dstrace_trace *trace,
					  const struct dstrace_file_watcher *watcher,
					  struct dstrace_error *error);

struct dstrace_archive {
	size_t size;
	/* Told of each file that is left out. May be NULL. */
	void (*warn)(void *context, const char *message);
	void *context;
	bool with_source; /* add the text of the source files */

	size_t files;	/* out: programs and libraries that were added */
	size_t missing; /* out: and that were not found */
};

/* Writes the recording and its files to @fd, as one file that opens like a recording. */
DSTRACE_API int dstrace_trace_archive(struct dstrace_trace *trace, int fd,
				      struct dstrace_archive *archive, struct dstrace_error *error);

enum dstrace_source_state {
	DSTRACE_SOURCE_GOOD,	 /* nothing says that the text differs from what was compiled */
	DSTRACE_SOURCE_DOUBTFUL, /* the file was written after the program was built */
	DSTRACE_SOURCE_CHANGED,	 /* it is not what was compiled, and no copy was kept; no text */
	DSTRACE_SOURCE_MISSING,
};

struct dstrace_source {
	size_t size;
	enum dstrace_source_state state;
	const char *path;
	const char *text; /* with no NUL at its end */
	size_t text_size;
};

/*
 * The source file of @location, which has a file. It lasts as long as @symbols, whose warn() is
 * told once of a file that is not as it was. NULL only if there is no memory.
 */
DSTRACE_API const struct dstrace_source *
dstrace_symbols_source(struct dstrace_symbols *symbols, const struct dstrace_location *location);

/* The same for the file of @call, which has one, and is among the inlined calls of @location. */
DSTRACE_API const struct dstrace_source *
dstrace_symbols_call_source(struct dstrace_symbols *symbols,
			    const struct dstrace_location *location,
			    const struct dstrace_inlined *call);

struct dstrace_cache_entry {
	size_t size;
	const char *key;  /* its folder in the cache */
	const char *path; /* where the file was mapped from */
	uint64_t bytes;	  /* with its debug file and sources */
	int64_t used;	  /* when it was last recorded or read, in seconds since 1970 */
};

struct dstrace_cache_request {
	size_t size;
	bool prune;	     /* remove entries, the longest unused first, */
	uint64_t keep_bytes; /* until at most so many are left */
	/* Told of each entry that is left, the last used first. May be NULL. */
	void (*report)(void *context, const struct dstrace_cache_entry *entry);
	void *context;

	char path[4096]; /* out: the cache's folder, or "" if it is turned off */
	uint64_t limit;	 /* out: the most that it may hold */
	uint64_t bytes;	 /* out: what it holds now */
	uint64_t entries;
	uint64_t removed_bytes;
	uint64_t removed_entries;
};

/* Lists and prunes the caller's cache. */
DSTRACE_API int dstrace_cache_visit(struct dstrace_cache_request *request,
				    struct dstrace_error *error);

/* Parses 4096, 64k, 4M or 1GiB, as DSTRACE_CACHE_SIZE is parsed. False for anything else, or 0. */
DSTRACE_API bool dstrace_parse_size(const char *text, uint64_t *size);

#endif
