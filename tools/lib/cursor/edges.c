// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Counting how often each branch was taken: the calls of <dstrace/edges.h>. */
#include "base/error.h"
#include "cursor/cursor.h"

struct dstrace_edges {
	struct tally tally;
};

int dstrace_edges_count(struct dstrace_trace *trace, const struct dstrace_edges_options *theirs,
			struct dstrace_edges **result, struct dstrace_error *error)
{
	struct dstrace_cursor_options reading = { .size = sizeof(reading), .untimed = true };
	struct dstrace_edges_options options;
	struct dstrace_cursor *cursor;
	struct dstrace_edges *edges;
	int err = dstrace_copy_struct(&options, sizeof(options), theirs, error);

	*result = NULL;
	if (err)
		return err;
	edges = calloc(1, sizeof(*edges));
	if (!edges)
		return dstrace_no_memory(error);
	reading.thread = options.thread;
	err = dstrace_cursor_open(trace, &reading, &cursor, error);
	if (!err && options.branch_stacks)
		err = cursor_count_edges(cursor, &options, &edges->tally, error);
	else if (!err)
		err = cursor->ops->count_edges(cursor, &options, &edges->tally, error);
	dstrace_cursor_close(cursor);
	if (err && err != -EBADMSG) {
		dstrace_edges_close(edges);
		return err;
	}
	tally_pack(&edges->tally);
	*result = edges;
	return err;
}

const struct dstrace_edge *dstrace_edges_list(const struct dstrace_edges *edges, size_t *count)
{
	*count = edges->tally.count;
	return edges->tally.slots;
}

void dstrace_edges_close(struct dstrace_edges *edges)
{
	if (edges)
		free(edges->tally.slots);
	free(edges);
}
