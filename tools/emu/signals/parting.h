/* SPDX-License-Identifier: GPL-2.0 */
/* Ctrl-C would end a program before the recorder could look at it. So it looks at itself first. */
#ifndef DSTRACE_EMU_SIGNALS_PARTING_H
#define DSTRACE_EMU_SIGNALS_PARTING_H

#include "base/state.h"

/* For a held signal of ASKS_TO_END. It does not return if that kills the process. */
void parting_take(struct thread *thread, uint64_t handler);

/* Ends the process with @signal, once each thread has had its look. */
NORETURN void parting_begin(struct thread *thread, int signal);
/* For the other threads meanwhile, which natively would be dead already. */
NORETURN void parting_join(struct thread *thread);

#endif
