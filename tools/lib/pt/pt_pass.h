/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A pass is one attempt to decode a span with the cache of runs. It walks from one event, such
 * as an interrupt, to the next, and hands each event to the flow decoder. If it fails anywhere, its
 * counts and output are undone, and each of its segments is tried alone, or goes to libipt.
 */
#ifndef DSTRACE_PT_PT_PASS_H
#define DSTRACE_PT_PT_PASS_H

#include "pt/pt_flow.h"
#include "pt/pt_walk.h"

#define PASS_LOG_SIZE (1 << 18)

/* What the passes of one decoder share. */
struct pt_pass_shared {
	struct runs *runs; /* NULL if everything is to go to libipt */
	const struct pt_hardware *hardware;
	struct pt_flow *flow;
	struct tally *tally; /* or NULL */
	struct code_view view;
	bool timed; /* batches must have their exact times */
	struct pt_batch scratch;
};

/* Some runs of the log, and then the branches on the way to an event. */
struct pt_stretch {
	uint64_t tsc;
	size_t runs_end;
	size_t branches_end;
};

/* It starts as all zeros. */
struct pt_pass {
	struct pt_walk walk;
	struct pt_state state;
	ARRAY(struct pt_stretch) stretches; /* one for each event so far */
	ARRAY(struct dstrace_branch) branches;
	struct pt_span span;
	uint32_t log[PASS_LOG_SIZE];
};

enum pass_status {
	PASS_WALKS,  /* pt_walk_on() is next, and then pass_resume() */
	PASS_DONE,   /* it has the new state; and the stretches, unless it has counted them */
	PASS_FAILED, /* some segment of the span is one for libipt */
	PASS_NO_MEMORY,
};

/* As span_parse(). It adds the hardware and the timing to @request. */
bool pass_parse(struct pt_pass *pass, const struct pt_pass_shared *shared,
		const struct pt_piece *piece, struct span_request request);

enum pass_status pass_begin(struct pt_pass *pass, struct pt_pass_shared *shared, bool counting);
enum pass_status pass_resume(struct pt_pass *pass, struct pt_pass_shared *shared);

void pass_release(struct pt_pass *pass);

#endif
