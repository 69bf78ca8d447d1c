/* SPDX-License-Identifier: GPL-2.0 */
/* The program's stack for signals. The kernel knows only ours. */
#ifndef DSTRACE_EMU_SIGNALS_STACKS_H
#define DSTRACE_EMU_SIGNALS_STACKS_H

#include "base/state.h"

/* As sigaltstack() tells it, for a thread whose stack pointer is @sp. */
stack_t alternate_describe(const struct thread *thread, uint64_t sp);
/* 0 or a negative errno. */
long alternate_set(struct thread *thread, stack_t stack, uint64_t sp);

/* Where the frame for @action ends. @bottom is then the lowest address that it may have. */
uint64_t frame_top(const struct thread *thread, const struct action *action, uint64_t *bottom);

#endif
