/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the calls of a function by the stack that made them, also where it is inlined. */
#ifndef CENSUS_H
#define CENSUS_H

#include "common/call_tracker.h"
#include "stack_tree.h"

/* It starts as all zeros, but for @function, and the trace, symbols and filter of @tracker. */
struct census {
	const char *function; /* a pattern */
	struct call_tracker tracker;

	struct stack_tree tree;
	uint64_t unseen; /* calls that were under way where the trace begins, or after a gap */
	int failure;	 /* ENOMEM, or 0 */

	struct known_place *places; /* by location */
	size_t place_room;
	struct known_stack *stacks;
	size_t stack_room;
	struct known_thread *threads;
};

/* Reads the @last branches of each thread, or all if that is 0. */
int census_take(struct census *census, uint64_t last, struct dstrace_error *error);

void census_free(struct census *census);

#endif
