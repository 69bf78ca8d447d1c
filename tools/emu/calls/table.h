/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_CALLS_TABLE_H
#define DSTRACE_EMU_CALLS_TABLE_H

#include "calls/call.h"

/* Makes the system call of the thread's next instruction, which has @length bytes. */
void calls_make(struct thread *thread, bool compat, unsigned int length);

/* Once, before the first. */
void calls_prepare(void);

#endif
