/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The frames of one thread. A stretch is a run of its branches with one stack:
 * it ends at a gap, an exec, or a return to somewhere else entirely. A pass
 * notes the callers that each stretch turns out to have had, and the next pass
 * begins the stretch with them.
 */
#ifndef DSTRACE_CALLS_STACK_H
#define DSTRACE_CALLS_STACK_H

#include "calls/sites.h"

/* An address, and what is there. */
struct end {
	uint64_t address;
	struct site site;
};

struct frame {
	struct dstrace_frame shown;
	const void *function;
	uint64_t return_address; /* 0 if unknown; for a signal, where the thread had last landed */
	uint64_t setjmp_return;	 /* of the last that this frame called */
	bool inexact;		 /* the length of the call is unknown, and so is @return_address */
	bool is_setjmp;
	bool binds; /* the dynamic linker's resolver, whose place the real callee takes */

	/* A branch of this frame that is on its way through stubs and thunks. */
	bool underway;
	bool lazy;
	struct end origin;
};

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
};

struct dstrace_calls {
	struct dstrace_calls_observer observer;
	bool timed;
	struct table stacks;
	/* Fed in this pass, or with callers from the last. A pass may be of one thread in many. */
	ARRAY(struct stack *) in_use;
	struct dstrace_instruction instruction;
	struct sites sites;
};

/* There must be one. */
static inline struct frame *stack_top(struct stack *stack)
{
	return &stack->frames.at[stack->frames.count - 1];
}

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

#endif
