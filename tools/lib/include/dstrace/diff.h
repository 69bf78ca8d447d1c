/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Where two runs of one program part. Places are compared by object and offset.
 * The kernel, and signal handlers that return, are passed over. A thread is paired
 * with the one that its creator's partner made in the same turn.
 */
#ifndef DSTRACE_DIFF_H
#define DSTRACE_DIFF_H

#include <dstrace/symbols.h>

struct dstrace_diff;

struct dstrace_diff_options {
	size_t size;
	const char *object; /* whose branches are compared; as for a profile */
	bool all;	    /* those of every object instead */
	size_t keep;	    /* so many of the last common branches */
	/* Called for each item that is read, of one thread after another. May be NULL. */
	void (*progress)(void *context, const struct dstrace_cursor *cursor);
	void *context;
};

/* One of the two runs. Both must outlive the diff. The layout is fixed. */
struct dstrace_diff_run {
	struct dstrace_trace *trace;
	struct dstrace_symbols *symbols;
};

/* These come in arrays, so the layout is fixed. */
struct dstrace_diff_branch {
	const struct dstrace_location *from;
	const struct dstrace_location *to;
};

/* What one run did after the common branches. The layout is fixed. */
struct dstrace_diff_side {
	const struct dstrace_thread *thread;	/* NULL if this run has no such thread */
	struct dstrace_diff_branch next;	/* NULLs if the thread has ended */
	const struct dstrace_location *goes_to; /* from the fork; NULL likewise */
	uint64_t gaps;				/* up to here */
	uint64_t handlers;			/* passed over, up to here */
};

enum dstrace_diff_outcome {
	DSTRACE_DIFF_EQUAL,
	DSTRACE_DIFF_PARTED,
	DSTRACE_DIFF_PREFIX,   /* one thread ends where the other goes on */
	DSTRACE_DIFF_UNPAIRED, /* only one run has the thread */
};

struct dstrace_diff_pair {
	size_t size;
	enum dstrace_diff_outcome outcome;
	size_t number; /* from 1, in the order of creation */
	uint64_t common;
	const struct dstrace_diff_branch *context; /* the last common branches, oldest first */
	size_t context_count;
	const struct dstrace_location *fork; /* the last place that both reached, or NULL */
	struct dstrace_diff_side sides[2];
};

/* Reads both traces. It fails with -ESTALE if they ran different builds of the object. */
DSTRACE_API int dstrace_diff_open(const struct dstrace_diff_run *a,
				  const struct dstrace_diff_run *b,
				  const struct dstrace_diff_options *options,
				  struct dstrace_diff **diff, struct dstrace_error *error);

/* The path of the object that was compared, or NULL for all. */
DSTRACE_API const char *dstrace_diff_object(const struct dstrace_diff *diff);

/* Those that differ come first, the earliest in the second run foremost. NULL past the last. */
DSTRACE_API const struct dstrace_diff_pair *dstrace_diff_pair(const struct dstrace_diff *diff,
							      size_t index);

/* @diff may be NULL. */
DSTRACE_API void dstrace_diff_close(struct dstrace_diff *diff);

#endif
