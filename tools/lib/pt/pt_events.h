/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Applying libipt's events, such as interrupts and overflows, to the decoded path. Most are held
 * until the walk through the code reaches their address, or the instruction that caused them.
 */
#ifndef DSTRACE_PT_PT_EVENTS_H
#define DSTRACE_PT_PT_EVENTS_H

#include "decode/blocks.h"
#include "pt/pt_context.h"
#include "pt/pt_path.h"

struct pt_events {
	const struct pt_hardware *hardware;
	struct pt_path *path;
	bool holding;
	struct pt_event held;
	bool in_loop;	   /* it has interrupted a loop whose rounds are not known */
	uint8_t next_bits; /* for after the next TIP, or 0 */
};

/* After a TIP. libipt 2.0 tells of a new mode before it, and later versions after it. */
static inline void events_take_bits(struct pt_events *events)
{
	if (events->next_bits)
		events->path->state->bits = events->next_bits;
	events->next_bits = 0;
}

/* Makes @state what it is after the @status of a PSB+ that has an address, whatever came before. */
void events_restart(struct pt_state *state, const struct pt_event *status, uint64_t tsc);

/* Nothing may be held yet. It holds @event if that bears on the path. */
void events_add(struct pt_events *events, const struct pt_event *event);

/* Whether the held event is an interrupt or the like, and if so where it struck. */
bool events_interrupts_at(const struct pt_events *events, uint64_t *place);

/* Takes the held event if that needs no walk. */
bool events_take(struct pt_events *events);

/* Takes it if it happened in @block or at its end, and then the path is past the block. */
bool events_take_in(struct pt_events *events, const struct block *block);

#endif
