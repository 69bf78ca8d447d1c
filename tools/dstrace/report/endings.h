/* SPDX-License-Identifier: GPL-2.0 */
/* How the processes of a recording ended, and which threads that makes worth a look. */
#ifndef ENDINGS_H
#define ENDINGS_H

#include <dstrace/moments.h>

#include "report.h"

enum ending_kind {
	ENDING_CRASH,
	ENDING_HANDLED_FAULT, /* a crash if its handler never returned */
	ENDING_PANIC,	      /* one if the trace has it: the process exited as Rust's do */
	ENDING_STOP,
	ENDING_KILLED, /* this and those below are only for the command itself */
	ENDING_FAILURE,
	ENDING_UNKNOWN,
};

struct ending {
	enum ending_kind kind;
	const struct dstrace_thread *thread;
	int signal;		       /* or 0 */
	uint64_t ip;		       /* where its trace ends; 0 if unknown */
	const struct ending *likewise; /* the next that the report found to be alike, or NULL */
};

struct exit {
	const struct dstrace_thread *thread;
	int status; /* as wait() gives it */
};

struct endings {
	struct ending *at; /* those of the first four kinds */
	size_t count;
	size_t room;
	struct exit *failures; /* of processes other than the command, oldest first */
	size_t failure_count;
	size_t failure_room;

	const struct dstrace_thread *command; /* its first thread; NULL if the trace has none */
	bool has_status;
	int status;
	bool was_interrupted; /* its threads were looked at, and it did not go on to exit */
	bool no_memory;
};

/* @witness may be NULL. */
void endings_find(struct endings *endings, const struct dstrace_trace *trace,
		  const struct witness *witness);
void endings_free(struct endings *endings);

#endif
