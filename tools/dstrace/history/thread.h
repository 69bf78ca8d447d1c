/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread and its place in its history. At first only the end of the history is read, so that GDB
 * starts at once. The whole takes its place when it is needed, or is read while GDB is idle.
 */
#ifndef HISTORY_THREAD_H
#define HISTORY_THREAD_H

#include "reader.h"

struct thread {
	struct runs *runs;
	const struct dstrace_thread *recorded;
	int id; /* for GDB: the kernel's, unless that is unknown or was used twice */
	const struct dstrace_moment *moment; /* its last, with registers; or NULL */

	struct trail *trail; /* one of the next two */
	struct trail tail;
	struct trail whole;
	struct reader reader; /* of the whole */
	bool is_whole;
	bool ends_exactly;
	LIST(uint64_t) real_callers; /* at the end, from a stack in memory */

	uint64_t index; /* of the run */
	uint64_t pc;
	uint64_t end_index;
	uint64_t end_pc;
	int depth_shift; /* keeps the depths that GDB has seen when the trail is replaced */
	int at_gap;	 /* the direction in which it was last stopped by one, or 0 */
};

/* Reads the last @tail branches, and goes to the end. False if the program has none of them. */
bool thread_open(struct thread *thread, struct dstrace_symbols *symbols, uint64_t tail);

void thread_close(struct thread *thread);

/* Reads a little more of the whole. False if that is complete. */
bool thread_read_on(struct thread *thread);

void thread_read_whole(struct thread *thread);

/* These two last until another chunk of any thread is looked at. */
const struct run *thread_run(const struct thread *thread, uint64_t index);
struct frame *thread_top(const struct thread *thread, uint64_t index);

static inline int thread_depth(const struct thread *thread)
{
	return thread_top(thread, thread->index)->depth + thread->depth_shift;
}

static inline bool thread_is_at_end(const struct thread *thread)
{
	return thread->index == thread->end_index && thread->pc == thread->end_pc;
}

/* Puts @real_callers where the trace has lost the callers. */
void thread_add_real_callers(struct thread *thread);

#endif
