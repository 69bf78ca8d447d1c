/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * How often each branch of a trace was taken. The counts are exactly those of a
 * cursor's branches, and come much faster than the branches themselves.
 */
#ifndef DSTRACE_EDGES_H
#define DSTRACE_EDGES_H

#include <dstrace/trace.h>

struct dstrace_edges;

/* These come in arrays, so the layout is fixed. */
struct dstrace_edge {
	const struct dstrace_space *space; /* each new mapping makes another */
	uint64_t from;
	uint64_t to;
	uint64_t flags; /* enum dstrace_branch_flags */
	uint64_t count;
};

struct dstrace_edges_options {
	size_t size;
	const struct dstrace_thread *thread; /* NULL for all */
	/* Told of each gap, in order, on the caller's thread. May be NULL. */
	void (*gap)(void *context, const struct dstrace_item *item);
	void *context;
	/* Called often, with the cursor that is being read, to ask how far it is. May be NULL. */
	void (*progress)(void *context, const struct dstrace_cursor *cursor);
	/*
	 * Unless 0, counts instead the entries of the samples' branch stacks, of each enum
	 * dstrace_branch_stack_kind that is set here. Entries differ in their flags if their
	 * predictions or cycles do.
	 */
	uint64_t branch_stacks;
	/* With @branch_stacks: only those of one event, as an item has it. NULL for all. */
	const char *event;
};

/*
 * After -EBADMSG, @edges has the counts up to the damage; after any other failure
 * it is NULL. @trace must outlive it.
 */
DSTRACE_API int dstrace_edges_count(struct dstrace_trace *trace,
				    const struct dstrace_edges_options *options,
				    struct dstrace_edges **edges, struct dstrace_error *error);

/* Each distinct space, from, to and flags once, in no order. They last as long as @edges. */
DSTRACE_API const struct dstrace_edge *dstrace_edges_list(const struct dstrace_edges *edges,
							  size_t *count);

/* @edges may be NULL. */
DSTRACE_API void dstrace_edges_close(struct dstrace_edges *edges);

#endif
