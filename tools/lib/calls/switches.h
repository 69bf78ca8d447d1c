/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Leaps that may switch stacks: noted while a trace is surveyed, and made once that is done. */
#ifndef DSTRACE_CALLS_SWITCHES_H
#define DSTRACE_CALLS_SWITCHES_H

#include "calls/stack.h"

/* Takes a return or an indirect jump if it is a leap, or else returns false. */
bool stack_leap(struct stack *stack, const struct end *from, const struct end *to);

/* Before a call that Go makes on the stack of the thread. False if the call has to wait. */
bool stack_enter_scheduler(struct stack *stack, const struct end *from);

/* At @stack->turn_at. Returns whether that is all that the branch does. */
bool stack_take_turn(struct stack *stack, const struct end *from, const struct end *to);

#endif
