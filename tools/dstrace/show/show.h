/* SPDX-License-Identifier: GPL-2.0 */
/* Printing a trace, for dstrace show and dstrace run. */
#ifndef SHOW_H
#define SHOW_H

#include <dstrace/trace.h>

#include "show_options.h"

/*
 * Prints @trace to @fd. Returns EXIT_SUCCESS, or EXIT_FAILURE after a message.
 * A closed pipe is no failure, but the caller decides what SIGPIPE does.
 */
int show_trace(struct dstrace_trace *trace, const struct show_options *options, int fd);

#endif
