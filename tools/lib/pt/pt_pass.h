/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A pass is one attempt to decode a span with the cache of runs. It walks from one event, such
 * as an interrupt, to the next, and hands each event to the flow decoder. If it fails anywhere, it
 * counts and gives nothing, and each of its segments is tried alone, or goes to libipt.
 *
 * A leg is what lies between two PSBs that have an address. Legs do not depend on each other, so
 * several are decoded at once, each in a lane.
 */
#ifndef DSTRACE_PT_PT_PASS_H
#define DSTRACE_PT_PT_PASS_H

#include "pt/pt_flow.h"
#include "pt/pt_walk.h"

#define PASS_LANES    4
#define LANE_LOG_SIZE (1 << 18)

/* Some runs, and then the branches on the way to an event. */
struct pt_stretch {
	uint64_t tsc;
	const uint32_t *runs;
	size_t run_count;
	size_t first_branch;
	size_t branch_count;
};

struct pt_lane {
	struct pt_walk walk;
	struct pt_state state;
	size_t event; /* the next */
	uint32_t log[LANE_LOG_SIZE];
};

/* Its owner sets the first group, and the rest starts as all zeros. */
struct pt_pass {
	struct runs *runs; /* NULL if everything is to go to libipt */
	const struct pt_hardware *hardware;
	struct pt_flow *flow;
	struct tally *tally; /* or NULL */
	struct code_view view;
	bool timed; /* batches must have their exact times */

	struct pt_state state;		    /* at the end of the span */
	ARRAY(struct pt_stretch) stretches; /* one for each event */
	ARRAY(struct dstrace_branch) branches;

	size_t scanned; /* events, in the search for legs, */
	uint64_t tsc;	/* and the time after those */
	struct pt_batch scratch;
	struct pt_span span;
	struct pt_lane lanes[PASS_LANES];
};

enum pass_status {
	PASS_DONE,   /* it has the new state; and the stretches, unless it has counted them */
	PASS_FAILED, /* some segment of the span is one for libipt */
	PASS_NO_MEMORY,
};

/*
 * Of the span that span_parse() finds. It adds the hardware and the timing to @request.
 * With @counting, the branches go to the tally.
 */
enum pass_status pass_decode(struct pt_pass *pass, const struct pt_piece *piece,
			     struct span_request request, bool counting);

void pass_release(struct pt_pass *pass);

#endif
