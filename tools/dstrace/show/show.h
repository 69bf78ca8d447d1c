/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHOW_H
#define SHOW_H

#include <dstrace/trace.h>

#include "common/filter.h"

/* Loops are folded among this many branches at a time. */
#define FOLD_WINDOW 65536

struct show_options {
	enum format format;
	uint64_t last; /* branches of each thread, a thread at a time; 0 for all, in time order */
	bool switches;
	bool registers;
	pid_t final_tid; /* with @last, the thread to print after all others; 0 for none */
	struct filter filter;

	bool calls;
	size_t depth; /* of the call tree; 0 for any */
	bool stacks;  /* of each thread, and branches only with @last */
	bool final_stack;
	uint64_t final_ip; /* where that thread ended, or 0 */
	size_t frames;	   /* lines of a stack; 0 for all */

	bool fold;
	size_t lines; /* of each thread's branches, once folded; 0 for all */
	bool inlined;
	bool source;
	bool assembly;
};

/* Whether each batch is printed as it comes. */
static inline bool show_is_plain(const struct show_options *options)
{
	return !options->fold && !options->source && !options->assembly && !options->inlined &&
	       !filter_has_patterns(&options->filter);
}

/*
 * Prints @trace to @fd. Returns EXIT_SUCCESS, or EXIT_FAILURE after a message.
 * A closed pipe is no failure, but the caller decides what SIGPIPE does.
 */
int show_trace(struct dstrace_trace *trace, const struct show_options *options, int fd);

#endif
