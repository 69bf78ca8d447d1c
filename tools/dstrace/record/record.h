/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RECORD_H
#define RECORD_H

#include <dstrace/trace.h>

#include "common/cli.h"

/* A command that wants a recording only for as long as it takes to look at it. */
struct observer {
	/* Now and then, with the recording so far. May be NULL. */
	void (*glance)(void *context, struct dstrace_trace *trace);
	/* With all of it. False after a message. */
	bool (*conclude)(void *context, struct dstrace_trace *trace);
	void *context;
};

/* Takes the options of record, and returns its exit status. */
int record_observed(int argc, char **argv, const struct observer *observer);

extern const struct command run_command;
extern const struct command record_command;

#endif
