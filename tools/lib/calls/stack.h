/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The frames of one thread. A stretch is a run of its branches with one stack:
 * it ends at a gap, an exec, a switch, or a return to somewhere else entirely. A pass
 * notes the callers that each stretch turns out to have had, and the next pass
 * begins the stretch with them.
 */
#ifndef DSTRACE_CALLS_STACK_H
#define DSTRACE_CALLS_STACK_H

#include "calls/leaps.h"
#include "calls/survey.h"

struct caller {
	uint64_t stretch; /* how many branches came before it */
	struct end end;	  /* where the return landed */
	const struct dstrace_location *call;
};

typedef ARRAY(struct caller) callers_t;

struct stack {
	struct dstrace_stack shown;
	struct dstrace_calls *calls;
	const struct dstrace_space *space;
	ARRAY(struct frame) frames;
	const char *next_name; /* of the thread, in the item that is being fed */
	bool begun;
	bool at_start; /* of the thread, until the first stretch begins */
	uint64_t stretch;
	bool rooted;		/* it began at the start of a program, which has no callers */
	uint64_t before_signal; /* @shown.address, from a handler's return up to sigreturn */
	callers_t found;
	callers_t known;
	size_t next_known;
	bool in_use;

	uint64_t key;
	uint64_t last; /* it is fed so many branches from the end; 0 for all */
	bool in_fiber;
	bool surveys;	   /* it notes the turns of @route, and does not take them */
	bool wants_survey; /* before it takes this branch: */
	struct end waiting_from;
	struct end waiting_to;
	bool has_route;	     /* it has been looked up */
	struct route *route; /* NULL unless the thread is known to switch */
	uint64_t skipped;    /* branches of @route that are not fed */
	size_t next_turn;
	uint64_t turn_at; /* @shown.branches then, or 0 */
	bool off_route;	  /* its switches are no longer known */
};

struct dstrace_calls {
	struct dstrace_calls_observer observer;
	bool timed;
	struct table stacks;
	/* Fed in this pass, or with callers from the last. A pass may be of one thread in many. */
	ARRAY(struct stack *) in_use;
	struct dstrace_instruction instruction;
	struct survey *survey; /* NULL until a stack switches */
	struct leaps leaps;
	struct sites sites;
};

/* There must be one. */
static inline struct frame *stack_top(struct stack *stack)
{
	return &stack->frames.at[stack->frames.count - 1];
}

/* The index of the frame that was really called, of which the top one is a tail call. */
static inline size_t chain_start(const struct stack *stack)
{
	size_t i = stack->frames.count - 1;

	while (i && stack->frames.at[i].shown.entry == DSTRACE_ENTRY_JUMP)
		i--;
	return i;
}

/* Enters a frame that has its address and its site. Returns as stack_push() does. */
struct frame *stack_push_frame(struct stack *stack, const struct frame *model);

/* Enters @to from @from, which may be NULL. Returns NULL if too deep, or without memory. */
struct frame *stack_push(struct stack *stack, enum dstrace_entry entry, const struct end *from,
			 const struct end *to);

/* Leaves frames until @depth are left. */
void stack_pop_to(struct stack *stack, size_t depth, enum dstrace_exit exit);

/* Leaves all frames, and begins a stretch at @at. */
void stack_restart(struct stack *stack, const struct end *at, enum dstrace_exit exit);

/* The same for the branch into a new program, which counts as that program's first. */
void stack_begin_program(struct stack *stack, const struct end *at);

/* Leaves all frames for their caller, which has not been seen before. */
void stack_reveal(struct stack *stack, const struct end *at, enum dstrace_exit exit);

/* For a stack that surveys: begins @turn, here and @at that place. */
void stack_note_turn(struct stack *stack, struct turn turn, const struct end *at);

/* Looks for the next turn that switches, from the one at @index on. */
void stack_aim(struct stack *stack, size_t index);

/* Shows the fiber of @turn as the one that runs. */
void stack_join_turn(struct stack *stack, const struct turn *turn);

/*
 * Enters the callers that the fiber of @turn is yet to return to. Returns a frame that has the site
 * and the return address for the next.
 */
struct frame stack_push_callers(struct stack *stack, const struct turn *turn, bool resumed);

#endif
