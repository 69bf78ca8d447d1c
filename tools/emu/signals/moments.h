/* SPDX-License-Identifier: GPL-2.0 */
/* Logging the state of a thread; see <dstrace/moments.h>. @thread->regs must be the program's. */
#ifndef DSTRACE_EMU_SIGNALS_MOMENTS_H
#define DSTRACE_EMU_SIGNALS_MOMENTS_H

#include "base/state.h"

/* How far a thread is with its look for @process->parting_signal. */
enum parting {
	PARTING_DUE,
	PARTING_BEGUN,
	PARTING_DONE,
};

static inline bool begin_parting(struct thread *thread)
{
	uint32_t due = PARTING_DUE;

	return __atomic_compare_exchange_n(&thread->parting, &due, PARTING_BEGUN, false,
					   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* For a fault or a death, of the held signal. */
void moment_log(struct thread *thread, enum dstrace_occasion occasion);

/* @signal may be 0. If a call has just been interrupted, the look is of that. */
void moment_log_look(struct thread *thread, int signal);

/* With the lock, for another thread. False unless that is in one system call throughout. */
bool moment_log_blocked(struct thread *other, int signal);

/* With the lock. Unless @is_whole_process, only the last thread of its process logs it. */
void moment_log_exit(struct thread *thread, int status, bool is_whole_process);

/* Once @tracer->look_due is set. A running thread looks at that at least once in each step. */
void moment_answer_look(struct thread *thread);

/* Between these two, others can see the thread's state without waking it. */
void moment_enter_call(struct thread *thread, long number, const uint64_t args[6], uint64_t resume);
void moment_leave_call(struct thread *thread);

#endif
