/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The flow decoder of Processor Trace: from pieces and code to branches.
 *
 * A decoder owns no stream. All that one piece leaves for the next is a struct
 * pt_state, and a piece that begins with a PSB can start from a new one.
 */
#ifndef DSTRACE_DECODE_PT_FLOW_H
#define DSTRACE_DECODE_PT_FLOW_H

#include "decode/blocks.h"
#include "decode/pt_stream.h"

#define PT_BATCH_BRANCHES 1024
#define PT_RETURN_STACK	  64

/* It starts as all zeros. */
struct pt_state {
	bool enabled;	  /* packets flow */
	bool damaged;	  /* nothing can be read before the next PSB */
	bool left_range;  /* the last TIP.PGD had an address, */
	bool left_kernel; /* or followed a return to user mode */
	bool filtered;	  /* some TIP.PGD had an address */
	bool paged;	  /* a PIP has come since the last packet for a branch */
	uint8_t strays;	  /* the newest calls, which may have been outside the range */
	uint8_t bits;	  /* of the code; 0 is 64 */
	uint64_t ip;	  /* as far as the packets so far prove that it got */
	uint64_t tsc;

	enum dstrace_loss lost; /* if not 0, why @ip is unknown */
	const char *cause;
	bool loss_told;

	unsigned int depth;
	unsigned int top;
	uint64_t returns[PT_RETURN_STACK];
};

/* Branches of one time, and then perhaps a gap or a PTWRITE. */
struct pt_batch {
	uint64_t tsc; /* as in packets; 0 if unknown */
	size_t count;
	struct dstrace_branch branches[PT_BATCH_BRANCHES];

	enum dstrace_loss loss; /* or 0 */
	const char *cause;
	bool has_ptwrite;
	uint64_t ptwrite_address;
	uint64_t ptwrite_payload;
};

static inline unsigned int pt_state_bits(const struct pt_state *state)
{
	return state->bits ? state->bits : 64;
}

static inline void pt_batch_clear(struct pt_batch *batch)
{
	batch->count = 0;
	batch->loss = 0;
	batch->has_ptwrite = false;
}

struct pt_flow;

/* NULL if there is no memory. */
struct pt_flow *pt_flow_open(const struct pt_hardware *hardware, struct blocks *blocks);

/* @state and the bytes of @piece are in use until its end. Returns 0 or -ENOMEM. */
int pt_flow_begin(struct pt_flow *flow, struct pt_state *state, const struct pt_piece *piece,
		  const struct code_view *view);

/* Returns 1 and a batch that is not empty, 0 at the end of the piece, or -ENOMEM. */
int pt_flow_next(struct pt_flow *flow, struct pt_batch *batch);

/*
 * Between pieces: walks up to an @event that another has parsed, and takes it.
 * False, with @state spoilt, if that would give a gap or more than one batch.
 */
bool pt_flow_take_event(struct pt_flow *flow, struct pt_state *state, const struct code_view *view,
			const struct pt_event *event, struct pt_batch *batch);

/* @flow may be NULL. */
void pt_flow_close(struct pt_flow *flow);

#endif
