/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The flow decoder of Processor Trace: from pieces and code to branches.
 *
 * A decoder owns no stream. A piece that begins with a PSB can start from a new state.
 */
#ifndef DSTRACE_PT_PT_FLOW_H
#define DSTRACE_PT_PT_FLOW_H

#include "decode/blocks.h"
#include "pt/pt_path.h"
#include "pt/pt_stream.h"

struct pt_flow;

/* NULL if there is no memory. */
struct pt_flow *pt_flow_open(const struct pt_hardware *hardware, struct blocks *blocks);

/* @state and the bytes of @segment are in use until its end. Returns 0 or -ENOMEM. */
int pt_flow_begin(struct pt_flow *flow, struct pt_state *state, const struct pt_piece *segment,
		  const struct code_view *view);

/* Returns 1 and a batch that is not empty, 0 at the end of the segment, or -ENOMEM. */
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
