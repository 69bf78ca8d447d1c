/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The real stack of a moment: the frames that were in the thread's memory. They are found with the
 * unwind tables of the recording's files, and never guessed from frame pointers.
 */
#ifndef DSTRACE_UNWIND_H
#define DSTRACE_UNWIND_H

#include <dstrace/moments.h>
#include <dstrace/symbols.h>

/* Why there is no frame beyond the outermost. */
enum dstrace_unwind_end {
	DSTRACE_UNWIND_NOT_RECORDED, /* the moment lacks the registers, or that part of the stack */
	DSTRACE_UNWIND_WHOLE,	     /* it has no caller */
	DSTRACE_UNWIND_NO_TABLE,     /* its code has no unwind table, or its file is missing */
	DSTRACE_UNWIND_BROKEN,	     /* its return address follows no call */
};

struct dstrace_real_stack {
	size_t size;
	/* Innermost first. The caller of a signal handler is the frame that was interrupted. */
	const struct dstrace_real_frame *frames;
	size_t depth;
	enum dstrace_unwind_end end;
};

/* @symbols and @moment must be of @trace. */
DSTRACE_API int dstrace_real_stack_open(struct dstrace_trace *trace,
					struct dstrace_symbols *symbols,
					const struct dstrace_moment *moment,
					struct dstrace_real_stack **stack,
					struct dstrace_error *error);

/* @stack may be NULL. */
DSTRACE_API void dstrace_real_stack_close(struct dstrace_real_stack *stack);

#endif
