/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The branches of one thread inside the compared files, one at a time. Such a branch is called a
 * hop. Signal handlers are left out, since another run need not repeat them.
 */
#ifndef DSTRACE_DIFF_PATH_H
#define DSTRACE_DIFF_PATH_H

#include "base/search.h"
#include "decode/blocks.h"
#include "diff/files.h"
#include "profile/subject.h"

#define RECENT_PAGES 512

/* What a page has mapped, so that most branches need no search. */
struct recent_page {
	const struct dstrace_space *space;
	uint64_t page;
	struct diff_file *file; /* NULL in a free slot */
	uint64_t base;		/* an address less this is its offset */
};

/* One run, and what is wanted of it. */
struct diff_scope {
	struct dstrace_diff_run run;
	int side;
	struct diff_files *files;
	struct code *code;
	struct blocks *blocks;
	uint64_t visits; /* of source lines, so far */
	struct recent_page pages[RECENT_PAGES];
};

struct place {
	struct diff_file *file;
	uint64_t offset;
	uint64_t address;
};

/* What had happened to a thread by some point. */
struct past {
	uint64_t time;
	uint64_t gaps, handlers;
	const char *thread_name;
	unsigned int doubts; /* enum dstrace_diff_doubts */
};

struct hop {
	struct place from, to;
	const struct dstrace_space *space;
	struct past past;
};

/* Where a thread was when a signal handler began. */
struct interruption {
	uint64_t address;
	const struct dstrace_space *space;
	size_t hops; /* in the queue by then */
};

struct path {
	struct diff_scope *scope;
	const struct dstrace_thread *thread; /* or NULL */
	struct dstrace_cursor *cursor;	     /* NULL at the end */
	uint64_t address;		     /* the latest that it is known to have reached, or 0 */
	bool begun;
	struct past past;
	ARRAY(struct hop) queue;
	size_t head;
	struct interruption interruptions[16];
	size_t depth;
};

static inline bool is_compared(const struct place *place)
{
	return place->file->shown.treatment == DSTRACE_DIFF_COMPARED;
}

/* Whether it is in a PLT that is passed over. */
static inline bool is_stub(const struct diff_files *files, const struct place *place)
{
	const struct stub_table *table = array_floor(&place->file->plt, place->offset);

	return table && place->offset < table->end && !files->options->all;
}

/* A lazy binding comes out of the loader, and a later call out of the PLT. Neither is compared. */
static inline bool is_compared_source(const struct diff_files *files, const struct place *place)
{
	return is_compared(place) && !is_stub(files, place);
}

/* Fills in the rest of @scope. Whether or not it succeeds, scope_close() follows. */
int scope_open(struct diff_scope *scope, struct dstrace_error *error);
void scope_close(struct diff_scope *scope);

/* NULL if there is no memory. */
const struct block *scope_block(const struct diff_scope *scope, const struct dstrace_space *space,
				uint64_t address);

/* Whether @end lies in the straight code from @start; or @unknown if that code is missing. */
bool scope_leads_to(const struct diff_scope *scope, const struct dstrace_space *space,
		    uint64_t start, uint64_t end, bool unknown);

int path_open(struct path *path, struct diff_scope *scope, const struct dstrace_thread *thread,
	      struct dstrace_error *error);

/* Gives a hop that lasts until the next call, or NULL at the end. */
int path_next(struct path *path, const struct hop **hop, struct dstrace_error *error);

/* @path may be all zeros. */
void path_close(struct path *path);

#endif
