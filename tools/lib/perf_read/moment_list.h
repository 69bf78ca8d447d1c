/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The moments of an open recording. Their stacks stay in the file. */
#ifndef DSTRACE_PERF_READ_MOMENT_LIST_H
#define DSTRACE_PERF_READ_MOMENT_LIST_H

#include <dstrace/moments.h>

#include "base/arena.h"
#include "base/array.h"
#include "perf_file/moment_notes.h"
#include "perf_file/records.h"

struct recorded_moment {
	struct dstrace_moment moment;
	uint64_t position; /* after the steps that come before it, and before the others */
	pid_t pid;
	pid_t tid;
	int cpu;
	size_t stack_notes;
	struct note_stack stack[];
};

/* It starts as all zeros. */
struct moment_list {
	ARRAY(struct recorded_moment *) all; /* by position, once it is settled */
	struct recorded_moment **by_thread;  /* the same, by thread first */
	struct arena arena;
	const struct note_stack *unpacked; /* which @bytes has; or NULL */
	char *bytes;
};

struct moment_run {
	struct recorded_moment *const *next;
	struct recorded_moment *const *end;
};

/* For a NOTE_MOMENT. */
int moments_load(struct dstrace_trace *trace, struct record *record, const struct note *note,
		 struct dstrace_error *error);

/* Once the machine is whole: gives each its thread and mappings. False if there is no memory. */
bool moments_settle(struct dstrace_trace *trace);

/* Those of @thread, or with NULL of all, from @position on. */
struct moment_run moments_from(const struct moment_list *list, const struct dstrace_thread *thread,
			       uint64_t position);

/* Makes it as new. */
void moments_clear(struct moment_list *list);

#endif
