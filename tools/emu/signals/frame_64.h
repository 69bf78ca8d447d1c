/* SPDX-License-Identifier: GPL-2.0 */
/* The frame of a 64-bit handler, laid out as the kernel does. */
#ifndef DSTRACE_EMU_SIGNALS_FRAME_64_H
#define DSTRACE_EMU_SIGNALS_FRAME_64_H

#include "base/state.h"

/*
 * Writes the frame for the held signal, and sets the registers for the handler. @mask is the one to
 * return to. False if the stack has no room.
 */
bool frame_push_64(struct thread *thread, const struct action *action, uint64_t mask);

/*
 * For a return from a handler: fills in the registers, the mask, the stack and the FPU state of
 * @context. False if the frame cannot be read.
 */
bool frame_pop_64(const struct thread *thread, struct context *context);

#endif
