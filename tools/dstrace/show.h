/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHOW_H
#define SHOW_H

#include <dstrace/trace.h>

#include "cli.h"

struct show_options {
	enum format format;
	uint64_t last; /* branches of each thread, a thread at a time; 0 for all, in time order */
	bool switches;
	bool registers;
	pid_t final_tid; /* with @last, the thread to print after all others; 0 for none */
};

/*
 * Prints @trace to @fd. Returns EXIT_SUCCESS, or EXIT_FAILURE after a message.
 * A closed pipe is no failure, but the caller decides what SIGPIPE does.
 */
int show_trace(struct dstrace_trace *trace, const struct show_options *options, int fd);

extern const struct command show_command;

#endif
