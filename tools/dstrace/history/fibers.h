/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stacks that a thread switches to. They come from the library, which is asked only once a leap
 * has gone to no frame of the stack, and from then on is fed each item ahead of the reader.
 */
#ifndef HISTORY_FIBERS_H
#define HISTORY_FIBERS_H

#include <dstrace/calls.h>

#include "trail.h"

struct fibers;

/*
 * For a cursor with @options, which has given so many @items. The last of those is the one at hand.
 * NULL if the trace cannot be read.
 */
struct fibers *fibers_open(struct dstrace_trace *trace, struct dstrace_symbols *symbols,
			   const struct dstrace_cursor_options *options, uint64_t items);

void fibers_feed(struct fibers *fibers, const struct dstrace_item *item);

/* The stack after so many @branches, if the last is in the item at hand and switched; or NULL. */
struct frame *fibers_find(struct fibers *fibers, uint64_t branches);

/* @fibers may be NULL. The frames last. */
void fibers_close(struct fibers *fibers);

#endif
