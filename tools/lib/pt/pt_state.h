/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The decoder's state between one piece of a PT stream and the next. */
#ifndef DSTRACE_PT_PT_STATE_H
#define DSTRACE_PT_PT_STATE_H

#include <dstrace/trace.h>

#define PT_RETURN_STACK 64

/* It starts as all zeros. A new member also goes into pt_states_agree(). */
struct pt_state {
	bool enabled;	      /* packets flow */
	bool damaged;	      /* nothing can be read before the next PSB */
	bool left_range;      /* the last TIP.PGD was for leaving a range, */
	bool left_kernel;     /* or followed a return to user mode */
	bool filtered;	      /* some TIP.PGD was for leaving a range */
	bool paged;	      /* a PIP has come since the last packet for a branch */
	bool in_guest;	      /* since a PIP with the non-root bit; @lost is set meanwhile */
	uint8_t unsure_calls; /* the newest calls, which may have been outside the range */
	uint8_t bits;	      /* of the code; 0 is 64 */
	uint64_t ip;	      /* as far as the packets so far prove that it got */
	uint64_t tsc;

	enum dstrace_loss lost; /* if not 0, why @ip is unknown */
	const char *cause;
	bool loss_told;

	unsigned int depth;
	unsigned int top;
	uint64_t returns[PT_RETURN_STACK];
};

static inline unsigned int pt_state_bits(const struct pt_state *state)
{
	return state->bits ? state->bits : 64;
}

/* Whether any packets would decode alike from both. */
static inline bool pt_states_agree(const struct pt_state *a, const struct pt_state *b)
{
	if (a->enabled != b->enabled || a->damaged != b->damaged ||
	    a->left_range != b->left_range || a->left_kernel != b->left_kernel ||
	    a->filtered != b->filtered || a->paged != b->paged || a->in_guest != b->in_guest ||
	    (a->left_range && a->unsure_calls != b->unsure_calls) ||
	    pt_state_bits(a) != pt_state_bits(b) || a->ip != b->ip || a->tsc != b->tsc ||
	    a->lost != b->lost || (a->lost && a->cause != b->cause) ||
	    a->loss_told != b->loss_told || a->depth != b->depth)
		return false;
	for (unsigned int i = 0; i < a->depth; i++) {
		if (a->returns[(a->top - i) % PT_RETURN_STACK] !=
		    b->returns[(b->top - i) % PT_RETURN_STACK])
			return false;
	}
	return true;
}

static inline void push_return(struct pt_state *state, uint64_t address)
{
	state->returns[++state->top % PT_RETURN_STACK] = address;
	state->depth += state->depth < PT_RETURN_STACK;
}

/* 0 if there is none. */
static inline uint64_t top_return(const struct pt_state *state)
{
	return state->depth ? state->returns[state->top % PT_RETURN_STACK] : 0;
}

static inline void pop_return(struct pt_state *state)
{
	if (state->depth) {
		state->depth--;
		state->top--;
	}
}

#endif
