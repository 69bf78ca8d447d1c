/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that were there when the recorder looked, and what each was doing. */
#ifndef STUCK_H
#define STUCK_H

#include "recent.h"

struct stuck_thread {
	const struct dstrace_thread *thread;
	const struct dstrace_moment *moment; /* NULL if it died before the look */
	struct backtrace backtrace;	     /* its depth may be 0 */

	bool in_call;
	int64_t call;	       /* its number, or -1 if that is unknown */
	const char *call_name; /* or NULL */
	int descriptor;	       /* that the call waits for, or -1 */
	pid_t joins;	       /* the thread whose end it waits for, or 0 */
	struct loop loop;
	size_t loop_frame; /* the index of the loop's function in @backtrace, or 0 */
};

struct stuck_threads {
	struct stuck_thread *at; /* in the order of their creation */
	size_t count;
};

/*
 * @signal is as for hang_print(). Threads that it killed before the look
 * count too. Sets the output's failure if there is no memory.
 */
struct stuck_threads stuck_find(struct show *show, int signal);

/* Whether one stack can stand for both. In a loop, what it calls just now makes no difference. */
bool stuck_alike(const struct stuck_thread *a, const struct stuck_thread *b);

void stuck_free(struct stuck_threads *threads);

#endif
