/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_SIGNALS_CATCH_H
#define DSTRACE_EMU_SIGNALS_CATCH_H

#include "base/state.h"

/*
 * The handler of every signal that is caught. It only holds the signal, blocks the others, and
 * makes sure that the thread comes to signals_deliver() before it runs the program or waits for it.
 */
void catch_signal(int signal, siginfo_t *info, struct context *context);

/* Puts the program's vector registers in the held FPU state, if the signal found Zydis's there. */
void held_complete(struct thread *thread);

/* Of the FPU state in a signal frame. */
size_t fpstate_size(const void *fpstate);

#endif
