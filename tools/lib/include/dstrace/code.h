/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What each process had mapped and when, and the bytes and files of that code, for a debugger. */
#ifndef DSTRACE_CODE_H
#define DSTRACE_CODE_H

#include <dstrace/trace.h>

/* One process at one point of a recording. The layout is fixed. */
struct dstrace_view {
	const struct dstrace_space *space;
	uint64_t position; /* grows through the recording */
	uint64_t version;  /* two views with the same space and version have the same code */
	pid_t pid;
	uint32_t begins; /* 1 if a fork or an exec made this space */
};

/* The layout is fixed. */
struct dstrace_mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;  /* in the file */
	uint64_t object;  /* equal for all mappings of one build of one file */
	const char *path; /* "[vdso]" too; NULL for anonymous memory */
};

enum dstrace_file_kind {
	DSTRACE_FILE_PROGRAM,
	DSTRACE_FILE_DEBUG, /* its separate debug file */
};

/* Some bytes of an open file, such as a member of an archive. The layout is fixed. */
struct dstrace_file {
	uint64_t offset;
	uint64_t size;
	int64_t fd; /* the caller closes it */
};

/* The spaces that process @pid had, in order. False past the last. */
DSTRACE_API bool dstrace_process_view(struct dstrace_trace *trace, pid_t pid, size_t index,
				      struct dstrace_view *view);

/* The name that @thread had at @position. It lasts as long as the trace. */
DSTRACE_API const char *dstrace_thread_name_at(const struct dstrace_trace *trace,
					       const struct dstrace_thread *thread,
					       uint64_t position);

/* The view of the item that @cursor gave last. */
DSTRACE_API void dstrace_cursor_view(const struct dstrace_cursor *cursor,
				     struct dstrace_view *view);

/*
 * Once a cursor of one thread has ended: where that thread last entered the kernel, which is after
 * its last branch. 0 if the trace does not tell, or has that as a branch.
 */
DSTRACE_API uint64_t dstrace_cursor_last_address(const struct dstrace_cursor *cursor);

/* The mapping of code that holds @address, or else the next above it. False if there is none. */
DSTRACE_API bool dstrace_space_mapping(const struct dstrace_space *space, uint64_t address,
				       struct dstrace_mapping *mapping);

/* Copies the code from @address on, as far as it is known. Returns how many bytes that is. */
DSTRACE_API size_t dstrace_view_read(struct dstrace_trace *trace, const struct dstrace_view *view,
				     uint64_t address, void *bytes, size_t size);

/* Opens the very file that is mapped at @address, wherever files.h finds it. */
DSTRACE_API int dstrace_space_open_file(const struct dstrace_trace *trace,
					const struct dstrace_space *space, uint64_t address,
					enum dstrace_file_kind kind, struct dstrace_file *file,
					struct dstrace_error *error);

/* Calls @report for each source of that file whose text an archive or the cache has kept. */
DSTRACE_API void dstrace_space_kept_sources(const struct dstrace_trace *trace,
					    const struct dstrace_space *space, uint64_t address,
					    void (*report)(void *context, const char *path,
							   const char *text, size_t size),
					    void *context);

#endif
