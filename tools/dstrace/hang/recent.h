/* SPDX-License-Identifier: GPL-2.0 */
/* What a thread's last branches say of it: the loop that it is in, or its system call. */
#ifndef RECENT_H
#define RECENT_H

#include "show/show_state.h"

#define RECENT_BRANCHES 8192

/* It starts with a count of 0. */
struct recent {
	uint64_t count; /* since the last gap; only the latest are kept */
	const struct dstrace_space *space;
	struct dstrace_branch branches[RECENT_BRANCHES];
};

struct loop {
	const struct dstrace_location *location; /* in its function; NULL if there is no loop */
	const char *file;			 /* or NULL */
	/* Lines; or where the function has no name, offsets in its object. */
	uint64_t first;
	uint64_t last;
};

/* Whether a frame at @location may be the one that runs @loop. */
bool loop_holds(const struct loop *loop, const struct dstrace_location *location);

/* @context is a struct recent. It fits struct thread_walk. */
void recent_take(void *context, const struct dstrace_item *item);

/* The outermost function of @stack that has been going round, and has not returned. */
struct loop recent_loop(struct show *show, const struct recent *recent,
			const struct dstrace_stack *stack);

/*
 * Whether the thread had a system call straight ahead after its last branch. If so, sets @number,
 * to -1 if the code does not tell.
 */
bool recent_system_call(struct show *show, const struct recent *recent, int64_t *number,
			bool *is_32_bit);

#endif
