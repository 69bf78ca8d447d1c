/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A segment is the part of a piece from one PSB to the next. The fast decoder's parser sorts its
 * statements into TNT bits, TIPs and events. It gives up at a gap, a PTWRITE or an abort.
 */
#ifndef DSTRACE_PT_PT_SEGMENT_H
#define DSTRACE_PT_PT_SEGMENT_H

#include "base/array.h"
#include "pt/pt_binder.h"

#define SEGMENT_MAX (96 << 10)

/* A TIP, or the place of an event among the bits and TIPs. */
struct pt_tip {
	uint64_t ip;
	uint32_t position; /* how many bits come before it */
	uint16_t slack;	   /* past how many of those it may have been deferred */
	uint16_t is_event;
};

struct pt_segment {
	size_t header_size;		/* of its PSB+, if packets flowed then; or 0 */
	bool finely_timed;		/* time moves between its events too */
	ARRAY(struct pt_event) events;	/* the last is a ptev_tick that marks the end */
	uint8_t bits[SEGMENT_MAX + 16]; /* the oldest is the top one of the first byte */
	struct pt_tip tips[SEGMENT_MAX + 2];
};

/* @state is that before @piece. False if it is one for libipt. */
bool segment_parse(struct pt_segment *segment, const struct pt_hardware *hardware,
		   const struct pt_piece *piece, const struct pt_state *state);

#endif
