/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The branches of one thread inside the compared file, one at a time. Such a branch is called a
 * hop. Signal handlers are left out, since another run need not repeat them.
 */
#ifndef DSTRACE_DIFF_PATH_H
#define DSTRACE_DIFF_PATH_H

#include <dstrace/diff.h>

#include "decode/blocks.h"
#include "profile/subject.h"

/* One run, and what is wanted of it. */
struct diff_scope {
	struct dstrace_diff_run run;
	const struct object *object;
	const struct dstrace_diff_options *options;
	uint64_t plt_start, plt_end; /* offsets in it */
	unsigned int low_bits;	     /* of code below 4 GiB */
	struct code *code;
	struct blocks *blocks;
};

struct place {
	const struct object *object; /* NULL if unmapped */
	uint64_t offset;
	uint64_t address;
};

struct hop {
	struct place from, to;
	const struct dstrace_space *space;
	uint64_t time;
	uint64_t gaps, handlers; /* before it */
};

/* Where a thread was when a signal handler began. */
struct interruption {
	uint64_t address;
	const struct dstrace_space *space;
	size_t hops; /* in the queue by then */
};

struct path {
	const struct diff_scope *scope;
	struct dstrace_cursor *cursor; /* NULL at the end */
	uint64_t address;	       /* the latest that it is known to have reached, or 0 */
	uint64_t time, gaps, handlers;
	ARRAY(struct hop) queue;
	size_t head;
	struct interruption interruptions[16];
	size_t depth;
};

/* Fills in the rest of @scope from its run. Whether or not it succeeds, scope_close() follows. */
int scope_open(struct diff_scope *scope, const struct dstrace_diff_options *options,
	       struct dstrace_error *error);
void scope_close(struct diff_scope *scope);

/* NULL if there is no memory. */
const struct block *scope_block(const struct diff_scope *scope, const struct dstrace_space *space,
				uint64_t address);

int path_open(struct path *path, const struct diff_scope *scope,
	      const struct dstrace_thread *thread, struct dstrace_error *error);

/* Gives a hop that lasts until the next call, or NULL at the end. */
int path_next(struct path *path, const struct hop **hop, struct dstrace_error *error);

/* @path may be all zeros. */
void path_close(struct path *path);

#endif
