/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of show share. */
#ifndef SHOW_STATE_H
#define SHOW_STATE_H

#include "common/call_tracker.h"
#include "show.h"
#include "show_format.h"

struct show {
	struct dstrace_trace *trace;
	const struct show_options *options;
	const struct output_format *format;
	struct dstrace_error error; /* the first */
	struct filter filter;
	bool filtered; /* something was left out */
	struct call_tracker tracker;
	struct fold *fold; /* or NULL */
	void *sources;	   /* a tree of the source files that were read */
	struct printer printer;
};

static inline struct dstrace_error *show_first_error(struct show *show)
{
	return show->error.code ? NULL : &show->error;
}

/* Prints @item as it is. */
void show_item(struct show *show, const struct dstrace_item *item);

/* Notes that something of @item has been printed. */
void show_printed(struct show *show, const struct dstrace_item *item);

/* One branch, with what the options add. Before it, the thread ran on from @landed, or 0. */
void show_branch(struct show *show, const struct dstrace_item *item,
		 const struct dstrace_branch *branch, uint64_t last_target);

/* Keeps a branch, or with NULL another kind of item, for fold_flush() to print. */
void fold_add(struct show *show, const struct dstrace_item *item,
	      const struct dstrace_branch *branch, uint64_t last_target);
void fold_flush(struct show *show);

void show_tree(struct show *show, const struct dstrace_cursor_options *options);
const char *show_entry_name(enum dstrace_entry entry);

/* The thread's stack at the end of its trace, in which it had got to @ip; or 0 if unknown. */
void show_stack(struct show *show, const struct dstrace_thread *thread, uint64_t ip);

#endif
