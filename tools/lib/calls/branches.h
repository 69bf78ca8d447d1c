/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Applying the branches of a thread to its call stack. */
#ifndef DSTRACE_CALLS_BRANCHES_H
#define DSTRACE_CALLS_BRANCHES_H

#include "calls/stack.h"

/*
 * Returns how many it took. It stops at one that sets @stack->wants_survey, which then waits.
 * Without memory, this sets the calls' @sites.no_memory.
 */
size_t stack_take_branches(struct stack *stack, const struct dstrace_branch *branches,
			   size_t count);

/* Once the survey is done. */
void stack_take_waiting(struct stack *stack);

#endif
