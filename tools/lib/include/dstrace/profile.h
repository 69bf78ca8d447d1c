/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * How often the code of one program or library ran, in all threads and
 * processes of a trace. Memory grows with the code, not with the trace.
 *
 * Samples will do if they have branch stacks of DSTRACE_BRANCH_STACK_ALL. Their
 * profile needs no copy of the file, and has no coverage.
 */
#ifndef DSTRACE_PROFILE_H
#define DSTRACE_PROFILE_H

#include <dstrace/trace.h>

struct dstrace_profile;

struct dstrace_profile_options {
	size_t size;
	/*
	 * The path or the name of a mapped file, which must still be the same build;
	 * or NULL for the main program: the last that the first process executed.
	 */
	const char *object;
	/* Called for each item that is read. May be NULL. */
	void (*progress)(void *context, const struct dstrace_cursor *cursor);
	void *context;
};

/* The offsets in the file of two instructions. These come in arrays, so the layout is fixed. */
struct dstrace_profile_count {
	uint64_t from;
	uint64_t to;
	uint64_t count;
};

struct dstrace_profile_info {
	size_t size;
	const char *object; /* its path */
	uint64_t gaps;	    /* that lost branches */
	bool overwritten;   /* a flight recorder did not keep the start */

	/* Sorted: straight runs, with both ends, and branches taken inside the object. */
	const struct dstrace_profile_count *ranges;
	size_t range_count;
	const struct dstrace_profile_count *branches;
	size_t branch_count;

	bool mappings_lost;
	bool filtered; /* tracing was limited to address ranges, or to the kernel */
	bool damaged;
	bool incomplete; /* for any of these reasons, or for gaps or overwriting: any count may be
			    too low */

	/*
	 * Sorted: where a thread ended, or left by a signal, somewhere in straight code. The
	 * instruction at @from is counted. Those after it, up to @to, may have run too.
	 */
	const struct dstrace_profile_count *loose_ends;
	size_t loose_end_count;

	bool sampled;		/* the counts are those of samples, so it is @incomplete */
	uint64_t branch_stacks; /* that were read, whether or not they lie in the object */
	/* Sorted: the instructions of the samples themselves, each as both @from and @to. */
	const struct dstrace_profile_count *addresses;
	size_t address_count;
};

enum dstrace_coverage_type {
	DSTRACE_COVERAGE_FUNCTION,
	DSTRACE_COVERAGE_BRANCH, /* a conditional one */
	DSTRACE_COVERAGE_LINE,
};

struct dstrace_coverage {
	size_t size;
	enum dstrace_coverage_type type;
	const char *file;
	unsigned int line;
	const char *function; /* of DSTRACE_COVERAGE_FUNCTION alone */
	uint64_t count;	      /* how often it was called, was taken, or ran */
	uint64_t not_taken;
	bool at_least; /* the trace may lack runs of it, so 0 does not mean that it never ran */
};

typedef void dstrace_coverage_fn(void *context, const struct dstrace_coverage *coverage);

/* Reads @trace, which must outlive @profile, up to any damage: see dstrace_trace_check(). */
DSTRACE_API int dstrace_profile_open(struct dstrace_trace *trace,
				     const struct dstrace_profile_options *options,
				     struct dstrace_profile **profile, struct dstrace_error *error);

DSTRACE_API const struct dstrace_profile_info *
dstrace_profile_info(const struct dstrace_profile *profile);

/*
 * Calls @report for all that the object's line tables have, whether or not it ran,
 * sorted by file, type and line. The names last until this returns.
 */
DSTRACE_API int dstrace_profile_cover(struct dstrace_profile *profile, dstrace_coverage_fn *report,
				      void *context, struct dstrace_error *error);

/* @profile may be NULL. */
DSTRACE_API void dstrace_profile_close(struct dstrace_profile *profile);

#endif
