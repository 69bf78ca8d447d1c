/* SPDX-License-Identifier: GPL-2.0 */
/* The frames of the program's handlers, laid out as the kernel does. */
#ifndef DSTRACE_EMU_SIGNALS_FRAME_H
#define DSTRACE_EMU_SIGNALS_FRAME_H

#include "base/state.h"

/*
 * Each writes the frame for the held signal, and sets the registers for the handler. @mask is the
 * one to return to. False if the stack has no room.
 */
bool frame_push_64(struct thread *thread, const struct action *action, uint64_t mask);
bool frame_push_32(struct thread *thread, const struct action *action, uint64_t mask);

/*
 * For a return from a handler: each fills in the registers, the mask, the stack and the FPU state
 * of
 * @context. False if the frame cannot be read.
 */
bool frame_pop_64(const struct thread *thread, struct context *context);
bool frame_pop_32(const struct thread *thread, bool has_info, struct context *context);

#endif
