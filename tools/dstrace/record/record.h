/* SPDX-License-Identifier: GPL-2.0 */
/* The command "dstrace record", and recording for another command. */
#ifndef RECORD_H
#define RECORD_H

#include <dstrace/trace.h>

#include "common/cli.h"

/* A command, such as hist, that reads a temporary recording and keeps no file. */
struct trace_consumer {
	/* Called about once a second, with the recording so far. May be NULL. */
	void (*preview)(void *context, struct dstrace_trace *trace);
	/* Called at the end, with the whole recording. False after a message. */
	bool (*finish)(void *context, struct dstrace_trace *trace);
	void *context;
};

/* Takes the options of record, and returns its exit status. */
int record_for_consumer(int argc, char **argv, const struct trace_consumer *reader);

extern const struct command record_command;

#endif
