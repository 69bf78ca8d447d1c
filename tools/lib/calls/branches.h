/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Applying the branches of a thread to its call stack. */
#ifndef DSTRACE_CALLS_BRANCHES_H
#define DSTRACE_CALLS_BRANCHES_H

#include "calls/stack.h"

/* Without memory, this sets the calls' @sites.no_memory. */
void stack_take_branches(struct stack *stack, const struct dstrace_branch *branches, size_t count);

#endif
