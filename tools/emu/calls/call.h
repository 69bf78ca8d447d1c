/* SPDX-License-Identifier: GPL-2.0 */
/* A system call of the program's, as the handlers in this folder see it. */
#ifndef DSTRACE_EMU_CALLS_CALL_H
#define DSTRACE_EMU_CALLS_CALL_H

#include "base/state.h"

/* While a handler runs, @thread->regs are those before the instruction. */
struct call {
	struct thread *thread;
	bool compat; /* it is INT 0x80, with i386's numbers and structs */
	long number;
	uint64_t args[6]; /* a handler may change these and the number; the registers stay */
	uint64_t resume;  /* the address of the next instruction */
	bool must_leave;  /* once the call is complete, for lack of memory */
};

/* A signal came first, or the kernel wants a restart. The call will be made again. */
#define CALL_ABORTED (-512L)
/* The handler has set all of @thread->regs. */
#define CALL_REPLACED (-513L)

/* Returns the program's result, or one of those two. It may also call leave(). */
typedef long call_handler(struct call *call);

/*
 * Makes the call in the program's name: its seccomp filters apply, and a signal interrupts it.
 * Returns the result or CALL_ABORTED, which a handler passes on after undoing what it has done.
 */
long call_kernel(const struct call *call);

/* Sets @regs as they are after the instruction. */
static inline void call_complete(const struct call *call, struct regs *regs, long result)
{
	regs->rax = guest_word(result);
	regs->rip = call->resume;
	if (!call->compat) {
		regs->rcx = call->resume;
		regs->r11 = regs->rflags;
	}
}

/*
 * For a call that we answer ourselves: 0 if the program's seccomp filters let it through. It is
 * made with a bad address for argument @pointer, and so has no effect.
 */
long call_filters(const struct call *call, int pointer);

#endif
