/* SPDX-License-Identifier: GPL-2.0 */
/* The state of one show_trace(), which the views share: branches, call trees and backtraces. */
#ifndef SHOW_STATE_H
#define SHOW_STATE_H

#include "common/call_tracker.h"
#include "printer.h"

struct show {
	struct dstrace_trace *trace;
	const struct show_options *options;
	struct dstrace_error error; /* the first */
	struct filter filter;
	bool filtered; /* something was left out */
	struct call_tracker tracker;
	struct fold *fold; /* or NULL */
	void *sources;	   /* a tree of the source files that were read */
	struct printer printer;
};

/* Where a library call is to describe its failure: nowhere, once an earlier one has failed. */
static inline struct dstrace_error *show_first_error(struct show *show)
{
	return show->error.code ? NULL : &show->error;
}

#endif
