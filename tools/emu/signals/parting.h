/* SPDX-License-Identifier: GPL-2.0 */
/* Ctrl-C would end a program before the recorder could look at it. So it looks at itself first. */
#ifndef DSTRACE_EMU_SIGNALS_PARTING_H
#define DSTRACE_EMU_SIGNALS_PARTING_H

#include "base/state.h"

/* For a held signal of ASKS_TO_END. It does not return if that kills the process. */
void parting_take(struct thread *thread, uint64_t handler);

#endif
