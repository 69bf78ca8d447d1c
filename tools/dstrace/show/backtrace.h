/* SPDX-License-Identifier: GPL-2.0 */
/* The call stack of a thread, for --stack and for the reports. */
#ifndef BACKTRACE_H
#define BACKTRACE_H

#include "show_state.h"

/* Follows a thread's calls. It starts as all zeros, but for what is above the blank line. */
struct thread_walk {
	const struct dstrace_thread *thread;
	const struct dstrace_moment *until; /* NULL for the end of the trace */
	/* Gets each item. May be NULL. */
	void (*take)(void *context, const struct dstrace_item *item);
	void *context;

	const struct dstrace_stack *stack;   /* until the next walk; NULL if it has no frames */
	const struct dstrace_moment *moment; /* with registers, where the walk ended; or NULL */
	struct dstrace_item item;	     /* the last with branches */
	struct dstrace_item gap;	     /* the last that lost branches */
};

void backtrace_walk(struct show *show, struct thread_walk *walk);

/* The stack at the end of @thread's trace. @ip is where it ended, or 0 if that is unknown. */
void backtrace_print(struct show *show, const struct dstrace_thread *thread, uint64_t ip);

/*
 * The same in at most @lines lines, beside the thread's heading and the stack's title. The frames
 * of the system's libraries are folded.
 */
void backtrace_print_brief(struct show *show, const struct dstrace_thread *thread, uint64_t ip,
			   size_t lines);

/* Likewise for a @stack in mid-trace, to which @item was fed last. */
void backtrace_print_stack(struct show *show, const struct dstrace_item *item,
			   const struct dstrace_stack *stack, uint64_t ip, size_t lines);

/*
 * Prints one line on the signal that killed @thread, or the fault whose handler it ended in. Its
 * stack must have been printed. False if the recording has neither.
 */
bool backtrace_print_cause(struct show *show, const struct dstrace_thread *thread);

#endif
