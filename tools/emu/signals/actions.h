/* SPDX-License-Identifier: GPL-2.0 */
/* What the program wants done with each signal, and what the kernel is told instead. */
#ifndef DSTRACE_EMU_SIGNALS_ACTIONS_H
#define DSTRACE_EMU_SIGNALS_ACTIONS_H

#include "base/state.h"

struct action_32 {
	uint32_t handler;
	uint32_t flags;
	uint32_t restorer;
	uint64_t mask;
} __attribute__((packed));

/* A copy of @model, or with NULL the actions that the kernel has now. NULL if there is no memory.
 */
struct process *process_create(const struct process *model);

/* With the lock. Either may be NULL. */
void action_swap(struct process *process, int signal, const struct action *action,
		 struct action *old);

/* After CLONE_CLEAR_SIGHAND. */
void actions_clear(struct process *process);

/*
 * With the lock. While it @lets them, those of ASKS_TO_END that have no handler kill at once, as a
 * wait that no handler can interrupt needs. Returns those signals.
 */
uint64_t actions_let_end(struct process *process, bool lets);

/* Gives the kernel the program's own action. */
void action_restore(struct thread *thread, int signal);

/* An exec hands on which signals are blocked and which ignored. */
void signals_before_exec(struct thread *thread);
void signals_after_failed_exec(struct thread *thread);

#endif
