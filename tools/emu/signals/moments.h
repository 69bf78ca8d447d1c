/* SPDX-License-Identifier: GPL-2.0 */
/* Logging the state of a thread; see <dstrace/moments.h>. @thread->regs must be the program's. */
#ifndef DSTRACE_EMU_SIGNALS_MOMENTS_H
#define DSTRACE_EMU_SIGNALS_MOMENTS_H

#include "base/state.h"

/* For a fault or a death, of the held signal. */
void moment_log(struct thread *thread, enum dstrace_occasion occasion);

/* With the lock. Unless @is_whole_process, only the last thread of its process logs it. */
void moment_log_exit(struct thread *thread, int status, bool is_whole_process);

/* If the recorder has asked for one. A running thread calls this at least once in each step. */
static inline void moment_answer_look(struct thread *thread)
{
	if (shared_load(&thread->tracer->look_due) &&
	    __atomic_exchange_n(&thread->tracer->look_due, false, __ATOMIC_SEQ_CST))
		moment_log(thread, DSTRACE_AT_LOOK);
}

/* Between these two, the recorder can see the thread's state without waking it. */
void moment_enter_call(struct thread *thread, long number, const uint64_t args[6], uint64_t resume);
void moment_leave_call(struct thread *thread, bool will_restart);

#endif
