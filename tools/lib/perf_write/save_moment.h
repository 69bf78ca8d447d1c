/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Writing the notes of a moment and of its stack. */
#ifndef DSTRACE_PERF_WRITE_SAVE_MOMENT_H
#define DSTRACE_PERF_WRITE_SAVE_MOMENT_H

#include <dstrace/moments.h>

#include "perf_write/sink.h"

/*
 * @place is what sink_offset() was at the moment. What has no room is left out: first the far end
 * of the stack, and then all.
 */
void save_moment(struct sink *sink, const struct dstrace_origin *at, uint64_t place,
		 const struct dstrace_moment *moment, const struct dstrace_stack_part *stack,
		 size_t parts);

#endif
