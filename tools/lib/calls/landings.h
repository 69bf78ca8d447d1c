/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Which open frame a branch comes to, if that is no return. */
#ifndef DSTRACE_CALLS_LANDINGS_H
#define DSTRACE_CALLS_LANDINGS_H

#include "calls/stack.h"

/* How many frames are left if @to is after a setjmp, or in a frame from @lowest on; or 0. */
size_t find_landing(const struct stack *stack, const struct end *to, size_t lowest);

/* The same for a handler at @to, which protects the @size bytes before it. The leap is at @from. */
size_t find_handler(const struct stack *stack, const struct end *from, const struct end *to,
		    uint32_t size);

/*
 * Whether an outer call of the same function could be where @to lands, as well as the frame at
 * @index. An exception is caught by the innermost of those that wait in one place.
 */
bool has_rival(const struct stack *stack, size_t index, const struct end *to);

#endif
