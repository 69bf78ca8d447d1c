/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Following the bits and TIPs of a segment through the cache of runs. */
#ifndef DSTRACE_DECODE_PT_WALK_H
#define DSTRACE_DECODE_PT_WALK_H

#include "decode/pt_flow.h"
#include "decode/pt_runs.h"
#include "decode/pt_segment.h"

struct pt_walk {
	struct runs *runs;
	const uint8_t *bits;
	const struct pt_tip *tip; /* the next */
	uint32_t position;	  /* of the next bit */
	uint32_t *log;		  /* gets the number of each run */
	const uint32_t *log_end;
	uint64_t weight; /* is added to the count of each */
};

/* Goes as far as the next event. False, with @state spoilt, if the packets do not fit. */
bool pt_walk_to_event(struct pt_walk *walk, struct pt_state *state, const struct code_view *view);

#endif
