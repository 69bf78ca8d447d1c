/* SPDX-License-Identifier: GPL-2.0 */
/* What to print of a trace: the options of dstrace show, which dstrace run sets too. */
#ifndef SHOW_OPTIONS_H
#define SHOW_OPTIONS_H

#include "common/filter.h"

struct show;

struct show_options {
	const struct show_format *format;
	uint64_t last; /* branches of each thread, a thread at a time; 0 for all, in time order */
	bool switches;
	bool registers;
	bool hides_times; /* of branches, in text */
	pid_t final_tid;  /* with @last, the thread to print after all others; 0 for none */
	struct filter filter;
	bool threaded; /* as in struct output */

	/* These need a format with call_ops. */
	bool calls;
	size_t depth;	   /* of the call tree; 0 for any */
	bool stacks;	   /* of each thread, and branches only with @last */
	bool final_stack;  /* the stack of @final_tid, even without @stacks */
	uint64_t final_ip; /* where that thread ended, or 0 */
	size_t frames;	   /* lines of a stack; 0 for all */
	bool inlined;

	/* These need a format with listing_ops. */
	bool fold;
	size_t lines; /* of each thread's branches, once folded; 0 for all */
	bool source;
	bool assembly;

	/* Prints in place of the views of show, with the state that they have. May be NULL. */
	void (*view)(struct show *show, void *context);
	void *view_context;
};

/* Whether a batch of branches can be printed whole, and need not be taken apart. */
static inline bool show_is_plain(const struct show_options *options)
{
	return !options->fold && !options->source && !options->assembly && !options->inlined &&
	       !filter_has_patterns(&options->filter);
}

#endif
