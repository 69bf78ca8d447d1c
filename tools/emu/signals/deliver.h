/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_SIGNALS_DELIVER_H
#define DSTRACE_EMU_SIGNALS_DELIVER_H

#include "base/state.h"

/*
 * Does with the held signal what the kernel would have done with @thread->regs as they are. That
 * may set them for a handler, or end the process. Another signal may be held by the time it
 * returns.
 */
void signals_deliver(struct thread *thread);

/* As the kernel does to a thread whose frame is bad. No signal is held. */
void signals_force_segv(struct thread *thread);

#endif
