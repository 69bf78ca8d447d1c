/* SPDX-License-Identifier: GPL-2.0 */
/* Taking over a thread: the first of a new program, or each of a running one. */
#ifndef DSTRACE_EMU_RUN_RUN_H
#define DSTRACE_EMU_RUN_RUN_H

#include "base/thread.h"

/*
 * Once in an address space, when the first five fields of @space and vdso_clock are set and the
 * program is mapped. It maps the zones. False if there is no memory.
 */
bool run_prepare(void);

/*
 * The caller becomes @thread, whose @regs, @tracer and perhaps @rseq are set, and has blocked all
 * signals. The program goes on with the signals of @mask blocked, and with the vector registers,
 * the handlers and the signal stack as they are now. The first thread to come here logs the
 * mappings.
 */
NORETURN void run_thread(struct thread *thread, uint64_t mask);

#endif
