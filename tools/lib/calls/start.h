/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Whether a trace has the start of a thread, or joins it on its way. */
#ifndef DSTRACE_CALLS_START_H
#define DSTRACE_CALLS_START_H

#include <dstrace/symbols.h>

/* Whether the kernel or the loader starts a program at @location. */
bool is_entry_point(const struct dstrace_location *location);

/*
 * Whether tracing was on when the thread of @item was created, or executed its program. The thread
 * is first seen at @address, in @item. A flight recorder may not have kept the start.
 */
bool was_traced_from_start(struct dstrace_symbols *symbols, const struct dstrace_item *item,
			   uint64_t address);

#endif
