/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Where two runs of one program part. Places are compared by object and offset.
 * The kernel, and signal handlers that return, are passed over. A thread is paired
 * with the one that its creator's partner made in the same turn.
 *
 * By default all code is compared but the system's loader and runtime, whose paths
 * depend on the length and the alignment of strings.
 *
 * On request, two builds of a file are compared too, by the source lines that ran.
 */
#ifndef DSTRACE_DIFF_H
#define DSTRACE_DIFF_H

#include <dstrace/symbols.h>

struct dstrace_diff;

struct dstrace_diff_options {
	size_t size;
	const char *object; /* compare this file alone, named as for a profile; or NULL */
	bool all;	    /* compare the runtime too */
	size_t keep;	    /* so many of the last common branches */
	/* Called for each item that is read, of one thread after another. May be NULL. */
	void (*progress)(void *context, const struct dstrace_cursor *cursor);
	void *context;
	bool builds; /* compare two builds of a file, and do not refuse them */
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
	uint64_t gaps;				/* that lost branches, up to here */
	uint64_t handlers;			/* passed over, up to here */
};

/* A line in each of two builds. Either may be NULL. These come in arrays, so the layout is fixed.
 */
struct dstrace_diff_line {
	const struct dstrace_location *at[2];
};

enum dstrace_diff_outcome {
	DSTRACE_DIFF_EQUAL,
	DSTRACE_DIFF_PARTED,
	DSTRACE_DIFF_PREFIX,   /* one thread ends where the other goes on */
	DSTRACE_DIFF_UNPAIRED, /* only one run has the thread */
};

/* Beside gaps and overwritten starts, these can hide a difference or fake one. */
enum dstrace_diff_doubts {
	DSTRACE_DIFF_JOINED_LATE = 1 << 0, /* the thread was running before the trace began */
	DSTRACE_DIFF_MAPPINGS_LOST = 1 << 1,
	DSTRACE_DIFF_FILTERED = 1 << 2, /* only some address ranges were traced */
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

	const char *object;	     /* the compared file in which they part; NULL if equal */
	const char *thread_names[2]; /* where they part or end; "" if unknown */
	unsigned int doubts[2];	     /* enum dstrace_diff_doubts */

	/*
	 * The rest is set if a file is rebuilt. Then @common counts lines, or calls where there are
	 * none, and there is no @context and no next branch.
	 */
	const struct dstrace_diff_line *lines; /* the last that ran; an edited one has one side */
	size_t line_count;
	struct dstrace_diff_line forks;
	struct dstrace_diff_line edits; /* the last edited line that each ran */
	bool inexact;			/* the parting may be an optimiser's doing */
	uint64_t passed_over;		/* differences that were put down to an optimiser */
	const struct dstrace_location *first_passed; /* or NULL */
};

enum dstrace_diff_treatment {
	DSTRACE_DIFF_COMPARED,
	DSTRACE_DIFF_RUNTIME,	  /* or "[kernel]" */
	DSTRACE_DIFF_OTHER_BUILD, /* the other run has a different file of this name */
	DSTRACE_DIFF_NOT_CHOSEN,  /* the options name another */
};

enum dstrace_diff_build_doubts {
	DSTRACE_DIFF_NO_LINES = 1 << 0, /* a build has no debug information */
	DSTRACE_DIFF_NO_NAMES = 1 << 1, /* nor symbols, for code that ran, which is left out */
	DSTRACE_DIFF_NO_TEXT = 1 << 2, /* some lines go by their distance from a function's first */
	DSTRACE_DIFF_OTHER_OPTIONS = 1 << 3, /* or another compiler */
};

struct dstrace_diff_file {
	size_t size;
	const char *path;
	enum dstrace_diff_treatment treatment;
	/* With either of these only offsets can be compared, whatever code was there. */
	bool missing;	/* no file at hand is known to be the one that ran */
	bool generated; /* it is memory with no file */

	/* The other run has another build of it. */
	bool rebuilt;
	unsigned int build_doubts; /* enum dstrace_diff_build_doubts */
};

/*
 * Reads both traces. It fails with -ESTALE if they ran different builds of the object or the main
 * program, or if they agree in all but a file of which they ran different builds. With the
 * option for builds, it does so only if the two cannot be matched.
 */
DSTRACE_API int dstrace_diff_open(const struct dstrace_diff_run *a,
				  const struct dstrace_diff_run *b,
				  const struct dstrace_diff_options *options,
				  struct dstrace_diff **diff, struct dstrace_error *error);

/* The path of the object that the options name, or else of the main program. NULL for all. */
DSTRACE_API const char *dstrace_diff_object(const struct dstrace_diff *diff);

/* The files that ran in what was read, sorted by treatment and path. NULL past the last. */
DSTRACE_API const struct dstrace_diff_file *dstrace_diff_file(const struct dstrace_diff *diff,
							      size_t index);

/* Those that differ come first, the earliest in the second run foremost. NULL past the last. */
DSTRACE_API const struct dstrace_diff_pair *dstrace_diff_pair(const struct dstrace_diff *diff,
							      size_t index);

/* @diff may be NULL. */
DSTRACE_API void dstrace_diff_close(struct dstrace_diff *diff);

#endif
