/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Whether a trace has the start of a thread, or joins it on its way. */
#ifndef DSTRACE_CALLS_START_H
#define DSTRACE_CALLS_START_H

#include <dstrace/symbols.h>

/* Whether the kernel or the loader starts a program at @location. */
bool is_entry_point(const struct dstrace_location *location);

/*
 * Whether tracing was on when the thread was created, or when it executed the program that it
 * runs in @first, its first item with branches. A flight recorder may not have kept that start.
 */
bool was_traced_from_start(struct dstrace_symbols *symbols, const struct dstrace_item *first);

#endif
