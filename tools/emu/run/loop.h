/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_RUN_LOOP_H
#define DSTRACE_EMU_RUN_LOOP_H

#include "base/state.h"

/* Runs the program from @thread->regs, for as long as the thread lives and is traced. */
NORETURN void run_loop(struct thread *thread);

#endif
