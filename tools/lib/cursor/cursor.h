/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A cursor reads the steps of a trace in order, and its backend turns them into items. */
#ifndef DSTRACE_CURSOR_CURSOR_H
#define DSTRACE_CURSOR_CURSOR_H

#include "decode/tally.h"
#include "perf_read/samples.h"

struct dstrace_cursor {
	struct dstrace_trace *trace;
	const struct cursor_ops *ops;
	struct dstrace_cursor_options options;
	uint64_t place;		     /* of the next step, when it reads all threads */
	ARRAY(uint64_t) places;	     /* for one thread: the steps still to come, last first */
	uint64_t skip;		     /* bytes of the first step's data */
	struct dstrace_error damage; /* met on the way back, and told at the end */
	struct moment_run moments;   /* still to come */
	struct step held;	     /* behind some of those; its place is 0 if there is none */

	struct step step; /* with the data that is left */
	struct dstrace_item item;
	struct dstrace_branch *branch_stack; /* of @item; NULL until one is needed */
	uint64_t last_address;		     /* for dstrace_cursor_last_address() */
	void *state;			     /* the backend's */
};

/* What a cursor needs from a backend. It calls next() once for each batch, not for each branch. */
struct cursor_ops {
	/* Sets @cursor->state, and goes to the first step that the options ask for. */
	int (*open)(struct dstrace_cursor *cursor, struct dstrace_error *error);
	/* Fills in @cursor->item. Returns 1, 0 at the end, or a negative errno. */
	int (*next)(struct dstrace_cursor *cursor, struct dstrace_error *error);
	/*
	 * For cursor_rewind(): counts @wanted down through the data of @step, from its end, and
	 * sets @cursor->skip to the bytes that come before.
	 */
	int (*count_back)(struct dstrace_cursor *cursor, const struct step *step, uint64_t *wanted,
			  struct dstrace_error *error);
	/*
	 * Reads all of a new, untimed cursor. @tally starts empty, and is to be freed on failure
	 * too.
	 */
	int (*count_edges)(struct dstrace_cursor *cursor,
			   const struct dstrace_edges_options *options, struct tally *tally,
			   struct dstrace_error *error);
	/* Frees the state, which may be NULL. */
	void (*close)(void *state);
};

/*
 * Goes to where the thread has @wanted left, of whatever count_back() counts.
 * Returns 1, or 0 if it has fewer and the cursor is at its start.
 */
int cursor_rewind(struct dstrace_cursor *cursor, uint64_t wanted, struct dstrace_error *error);

/* For an open(), if count_back() counts branches or samples: goes to where the options say. */
int cursor_find_start(struct dstrace_cursor *cursor, struct dstrace_error *error);

/* Returns 1, or 0 at the end. */
int cursor_next_step(struct dstrace_cursor *cursor, struct step *step, struct dstrace_error *error);

/* Makes @step the current one, and fills in the item but for its branches or samples. */
int cursor_begin_step(struct dstrace_cursor *cursor, const struct step *step,
		      struct dstrace_error *error);

/* Gives the item the branch stack of @full, its one sample. False if there is no memory. */
bool cursor_take_branch_stack(struct dstrace_cursor *cursor, const struct full_sample *full);

/* A count_edges() that reads the items one by one. */
int cursor_count_edges(struct dstrace_cursor *cursor, const struct dstrace_edges_options *options,
		       struct tally *tally, struct dstrace_error *error);

#endif
