/* SPDX-License-Identifier: GPL-2.0 */
/* Makes one backtrace of the calls in a trace and the real stacks of its moments. */
#ifndef BACKTRACE_FRAMES_H
#define BACKTRACE_FRAMES_H

#include "show_state.h"

struct backtrace_sources {
	const struct dstrace_thread *thread;
	const struct dstrace_stack *stack;   /* or NULL */
	const struct dstrace_space *space;   /* of @stack */
	uint64_t ip;			     /* where @stack has got to, or 0 if that is unknown */
	const struct dstrace_moment *moment; /* with registers, at the end of @stack; or NULL */
};

/*
 * Fills in all of @backtrace but how to print it. Its depth may be 0, and the caller frees its
 * frames. Sets the output's failure if there is no memory.
 */
void backtrace_gather(struct show *show, const struct backtrace_sources *sources,
		      struct backtrace *backtrace);

#endif
