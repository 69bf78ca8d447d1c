/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Which stack a switch resumes shows only later, and it may have been suspended by another thread.
 * So the first switch has the whole trace surveyed:
 *
 * 1. Each thread is followed, and its route is cut into turns at every leap that may switch. A turn
 *    begins with no frames, and notes the callers that it returns to and the frames that it leaves.
 * 2. solver.c goes through the turns of each process by time, and gives each the suspended stack
 *    that has those callers.
 * 3. From then on, switches.c puts that stack in place at each turn, in any order of threads.
 *
 * A program that does not switch is never surveyed.
 */
#ifndef DSTRACE_CALLS_SURVEY_H
#define DSTRACE_CALLS_SURVEY_H

#include "calls/chains.h"

/* 224 MiB. After so many turns, a switch begins a stack whose callers are unknown. */
#define TURNS_MAX (1 << 22)

/* How a turn begins. */
enum turn_kind {
	TURN_START,	/* with the thread or its program, or after a gap */
	TURN_SCHEDULER, /* with a call that Go makes on the stack of the thread */
	TURN_SWAP,	/* with a leap that saves the old stack */
	TURN_FORK,	/* with one that goes on in a copy of it */
	TURN_RESUME,	/* with one that does not save it, and is made for switching */
	TURN_AWAY,	/* with any other */
};

struct turn {
	uint64_t branches; /* of the thread, with the one that begins it */
	/* When it began. Without a clock, these count the items of the trace. */
	uint64_t earliest;
	uint64_t latest;
	const struct landing *landings; /* the first is where it began */
	/* The frames that it left, or NULL. Once it is solved, those that it began with. */
	const struct link *chain;

	uint32_t fiber;
	uint32_t order;	   /* among all turns */
	uint16_t depth;	   /* of @chain after the branch */
	uint16_t doubt;	   /* so many outer frames of @chain may be another fiber's */
	uint16_t revealed; /* callers of the fiber that earlier turns returned to */
	uint8_t kind : 3;
	bool whole : 1;	   /* a start with no callers */
	bool yields : 1;   /* the frame that called setjmp last also called this longjmp */
	bool switches : 1; /* or else the branch is followed like any other */
	bool suspends : 1; /* the frames before it, which may be resumed */
	bool guessed : 1;  /* another fiber fits as well */
	bool is_new : 1;   /* the fiber begins here */
	bool on_top : 1;   /* it runs a function on the resumed stack first */
};

/* The turns of a thread. */
struct route {
	const struct dstrace_thread *thread;
	ARRAY(struct turn) turns;
	uint64_t branches; /* in all */
	size_t solved;	   /* turns */
	bool switches;
	bool is_cut; /* it has more turns than these */

	/* While it is followed. */
	uint64_t time;
	size_t timed; /* turns whose @latest is known */
};

struct fiber {
	const struct landing *callers; /* if its start is not in the trace */
	bool guessed;		       /* at some turn */
	bool goes_home;		       /* its last certain switch was to the stack of the thread */
};

/* It starts as all zeros. */
struct survey {
	struct chains chains;
	struct table by_thread; /* routes, by the keys of their stacks */
	ARRAY(struct route *) routes;
	ARRAY(struct fiber) fibers; /* number 0 stands for each thread's own stack */
	struct table targets;	    /* of leaps */
	size_t turns;
	bool no_memory;
};

/* NULL if there is no memory. */
struct route *survey_route(struct survey *survey, uint64_t key,
			   const struct dstrace_thread *thread);

/* Before each item of @route. */
void route_set_time(struct route *route, uint64_t time);

/* Ends the last turn of @route with @frames. The innermost branched just before @left_at. */
void route_end_turn(struct survey *survey, struct route *route, const struct frame *frames,
		    size_t count, uint64_t left_at);

void route_begin_turn(struct survey *survey, struct route *route, struct turn turn);

/* Adds to the last turn. */
void route_land(struct survey *survey, struct route *route, struct sites *sites,
		const struct dstrace_space *space, const struct end *at, bool unwound);

/* The index of the first solved turn that begins after so many @branches. */
size_t route_find(const struct route *route, uint64_t branches);

/* @survey may be NULL. */
void survey_close(struct survey *survey);

#endif
