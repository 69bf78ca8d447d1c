/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the writer and the reader share. */
#ifndef RECORDING_H
#define RECORDING_H

#include <dstrace/trace.h>
#include <dstrace/writer.h>

/* The harness defines the functions of a fixture with no prototype. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static const struct dstrace_writer_options user_bts = {
	.size = sizeof(user_bts),
	.kind = DSTRACE_TRACE_BTS,
	.flags = DSTRACE_TRACE_USER,
};

#define THREAD(id) \
	(&(struct dstrace_origin){ .size = sizeof(struct dstrace_origin), .pid = 1, .tid = (id) })

/* Writes one chunk of up to 4096 branches, whose sources count up from @first. */
static inline int write_branches(struct dstrace_writer *writer, pid_t tid, uint64_t first,
				 size_t count)
{
	static uint64_t records[4096][3];

	for (size_t i = 0; i < count; i++) {
		records[i][0] = first + i;
		records[i][1] = tid;
	}
	return dstrace_writer_data(writer, THREAD(tid), records, count * sizeof(*records), NULL);
}

struct summary {
	int result; /* of the cursor */
	uint64_t branches;
	uint64_t first; /* source */
	uint64_t jumps; /* branches whose source does not count up from the one before */
	uint64_t gaps;
	enum dstrace_loss loss; /* of the last gap */
	uint64_t lost;		/* by all gaps */
	uint64_t wrong;		/* branches that write_branches() never made for their thread */
	uint64_t before_gap;	/* branches before the last gap */
};

/* Of all threads if @thread is NULL. */
static inline struct summary summarise(struct dstrace_trace *trace,
				       const struct dstrace_thread *thread, uint64_t last)
{
	struct dstrace_cursor_options options = { .size = sizeof(options),
						  .thread = thread,
						  .last = last };
	struct summary seen = { 0 };
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	uint64_t previous = 0;

	seen.result = dstrace_cursor_open(trace, &options, &cursor, NULL);
	while (cursor && (seen.result = dstrace_cursor_next(cursor, &item, NULL)) > 0) {
		if (item->type == DSTRACE_ITEM_GAP) {
			seen.gaps++;
			seen.loss = item->loss;
			seen.lost += item->lost;
			seen.before_gap = seen.branches;
		}
		for (size_t i = 0; i < item->count; i++) {
			seen.wrong += item->branches[i].to != (uint64_t)item->thread->tid;
			if (!seen.branches++)
				seen.first = item->branches[i].from;
			else
				seen.jumps += item->branches[i].from != previous + 1;
			previous = item->branches[i].from;
		}
	}
	dstrace_cursor_close(cursor);
	return seen;
}

#endif
