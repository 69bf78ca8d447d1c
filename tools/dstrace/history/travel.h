/* SPDX-License-Identifier: GPL-2.0 */
/* Moves a thread through its history, by an instruction or up to a breakpoint. */
#ifndef HISTORY_TRAVEL_H
#define HISTORY_TRAVEL_H

#include "thread.h"

enum direction {
	BACKWARD = -1,
	FORWARD = 1,
};

struct breakpoint {
	uint64_t address;
	bool ends_step; /* GDB has set it for itself, to get out of a call */
};

struct journey {
	struct thread *thread;
	enum direction direction;
	bool single_step;
	bool stays_in_call; /* stop if a longjmp or an exception leaves the present frame */
	bool over_leaps;    /* a step back into one of those goes on to the call that it left */
	int deepest;	    /* where a breakpoint that ends a step counts, going back */
	LIST(struct breakpoint) breakpoints;
	bool (*is_interrupted)(void *context);
	void *context;

	enum dstrace_loss loss; /* out, at a gap or an edge; 0 for none, or for a --range */
};

enum arrival {
	ARRIVED_STEP,
	ARRIVED_STEP_UNSURE, /* instructions may have been passed over for want of their code */
	ARRIVED_STEP_SIGNAL, /* or because the place of a signal is unknown */
	ARRIVED_BREAKPOINT,
	ARRIVED_EDGE,	/* of the history */
	ARRIVED_AT_GAP, /* the next move in this direction crosses it */
	ARRIVED_PAST_GAP,
	ARRIVED_UNWOUND,
	ARRIVED_RETURNED,    /* for the caller's own use: a "finish" is over */
	ARRIVED_NEW_MODULES, /* GDB must read their list, and then ask again */
	ARRIVED_INTERRUPTED,
};

enum arrival travel(struct journey *journey);

#endif
