/* SPDX-License-Identifier: GPL-2.0 */
/* A program is the life of one process between two execs. GDB is shown one of them. */
#ifndef HISTORY_PROGRAMS_H
#define HISTORY_PROGRAMS_H

#include <dstrace/code.h>
#include <dstrace/moments.h>

#include "must.h"

struct program {
	struct dstrace_trace *trace;
	pid_t pid;
	const char *name;
	size_t first_view; /* for dstrace_process_view() */
	size_t views;
	uint64_t begin;			    /* these two are positions */
	uint64_t end;			    /* UINT64_MAX if no exec followed */
	const struct dstrace_moment *crash; /* or NULL */
};

typedef LIST(struct program) programs_t;

/* In the order in which they began. */
void programs_find(programs_t *programs, struct dstrace_trace *trace);

void programs_print(const programs_t *programs);

/* The one that crashed, or else the last of the first process. A @pid of 0 is any. Or NULL. */
const struct program *programs_choose(const programs_t *programs, pid_t pid);

/* The last of its views, or with an @age of 1 the one before, and so on. */
struct dstrace_view program_view(const struct program *program, size_t age);

/* Such as "SIGSEGV". It lasts until the next call. */
const char *program_signal_name(int signal);

#endif
