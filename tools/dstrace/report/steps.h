/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A step is one visit to a source line, with what happened there. The list of them stays short as
 * it grows: of a loop it keeps the last whole round, and of a long call that has returned, the end.
 */
#ifndef STEPS_H
#define STEPS_H

#include "places.h"

#define STEP_EVENTS 5

enum event_kind {
	EVENT_CALL,	 /* of a library's function at @to */
	EVENT_CONDITION, /* that led to @to, and not to @other */
	EVENT_SIGNAL,	 /* at @to */
};

struct event {
	enum event_kind kind;
	const struct place *to;
	const struct place *other;
	uint64_t address; /* of the function that was called */
	bool jumped;
	int signal;
};

enum step_kind {
	STEP_LINE,
	STEP_LOOP,     /* the steps before it were the last of @count rounds */
	STEP_LEFT_OUT, /* the start of a call */
	STEP_GAP,
	STEP_SWITCH, /* to the fiber whose number is @count */
};

struct step {
	enum step_kind kind;
	size_t depth; /* of calls that have steps */

	const struct place *place;
	uint64_t address; /* of its first instruction */
	uint64_t site;	  /* tells steps of one address apart; for a callback, where the library was
			     called */
	bool resumes;	  /* it is the rest of a line, after a call that has steps */
	bool lost_events; /* there were earlier ones */
	size_t event_count;
	struct event events[STEP_EVENTS];

	uint64_t count;
	bool or_more;
	size_t length; /* of a loop's round, in steps */
	enum dstrace_loss loss;

	size_t earlier; /* the step of the same call that may have begun a round before it */
};

/* A call of a function that has steps. */
struct activation {
	size_t frames;		  /* how deep the thread's stack is in it */
	uint64_t id;		  /* tells it from other calls at that depth */
	bool was_seen;		  /* from its start */
	size_t first;		  /* its first step */
	size_t latest;		  /* where its chain of @earlier steps begins */
	const struct place *line; /* where it has got to, or NULL */
	uint64_t site;		  /* its last call */
};

/* It starts as all zeros. */
struct steps {
	struct step *at;
	size_t count;
	size_t room;
	struct activation *calls; /* the first stands for the libraries around the outermost */
	size_t depth;		  /* the index of the innermost */
	size_t call_room;
	bool starts_inside; /* of a call, so that the same steps may have come before */
	bool no_memory;
};

/* Empties @steps. Call it first. */
void steps_begin(struct steps *steps);

/* Ends the calls that @stack has left. */
void steps_return(struct steps *steps, const struct dstrace_stack *stack);

/* Whether the innermost frame of @stack has had steps. */
bool steps_are_in(const struct steps *steps, const struct dstrace_stack *stack);

/*
 * The innermost frame of @stack has come to @place. With @afresh that is a new step, even on the
 * same line.
 */
void steps_visit(struct steps *steps, const struct dstrace_stack *stack, const struct place *place,
		 uint64_t address, bool afresh);

/* Adds to the last step. */
void steps_note(struct steps *steps, const struct event *event);

/* Call it last. It counts a loop's final round with the others, if that took the same steps. */
void steps_end(struct steps *steps);

void steps_gap(struct steps *steps, enum dstrace_loss loss);

/* The thread goes on in @fiber. */
void steps_switch(struct steps *steps, uint64_t fiber);

void steps_free(struct steps *steps);

#endif
