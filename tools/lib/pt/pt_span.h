/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A segment is the part of a piece from one PSB to the next, and a span is one or more of them.
 * The fast decoder's parser sorts the statements of a span into TNT bits, TIPs and events. It stops
 * before a segment with a gap, a PTWRITE or an abort.
 */
#ifndef DSTRACE_PT_PT_SPAN_H
#define DSTRACE_PT_PT_SPAN_H

#include "base/array.h"
#include "pt/pt_binder.h"
#include "pt/pt_queues.h"
#include "pt/pt_state.h"

#define SPAN_MAX SURVEY_MAX

/* Enough for each lane of a pass to have some legs, and few enough to stay in the CPU's cache. */
#define SPAN_WANTED (32 << 10)

struct span_event {
	struct pt_event event;
	const struct pt_tip *tip; /* that marks its place */
	bool after_excursion;	  /* one has come since the event before */
};

/* Whether it is a PSB+ with an address. Nothing after one depends on what came before. */
static inline bool span_event_restarts(const struct span_event *event)
{
	return event->event.status_update && !event->event.ip_suppressed;
}

struct pt_span {
	size_t size;
	size_t header_size;		 /* of its first PSB+, if packets flowed then; or 0 */
	ARRAY(struct span_event) events; /* the last is a ptev_tick that marks the end */
	bool has_excursions;
	struct survey survey; /* of the segment at hand */
	uint8_t bits[SPAN_MAX + 16];
	struct pt_tip tips[SPAN_MAX + 3]; /* the first stays all zeros */
};

struct span_request {
	const struct pt_hardware *hardware;
	const struct pt_state *state; /* before the span */
	size_t wanted;		      /* after this size, only idle segments are added */
	bool timed;		      /* time may move only at events */
	bool needs_header;	      /* it is of no use without a header_size */
};

/* Of the first segment of @piece. */
size_t segment_size(const struct pt_piece *piece);

/* From the start of @piece. False if the first segment is one for libipt, and then has its size. */
bool span_parse(struct pt_span *span, const struct pt_piece *piece,
		const struct span_request *request);

#endif
