/* SPDX-License-Identifier: GPL-2.0 */
/* Handing a whole process back to the CPU, for good. */
#ifndef DSTRACE_EMU_SIGNALS_LEAVE_H
#define DSTRACE_EMU_SIGNALS_LEAVE_H

#include "base/state.h"

/* The thread goes on natively from its @regs, after a gap. It must not hold the space's lock. */
NORETURN void leave(struct thread *thread, enum pool_miss why);

/* Likewise with no gap, since nobody wants the trace any more. */
NORETURN void leave_quietly(struct thread *thread);

/* Ends the process with the signal that the thread holds, as the kernel would have. */
NORETURN void leave_and_die(struct thread *thread);

#endif
