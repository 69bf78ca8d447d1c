/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Coverage for a fuzzer, of code that was not built for one: the branches that the calling
 * thread takes between a start and a stop are counted in a bitmap. It needs the module.
 *
 * A branch is hashed together with the start of the straight run that led to it, so those
 * that were not taken tell too. Only offsets in the object are hashed, so an input gives the
 * same bitmap in every process, with BTS or with PT.
 */
#ifndef DSTRACE_FEEDBACK_H
#define DSTRACE_FEEDBACK_H

#include <dstrace/base.h>

struct dstrace_feedback;

struct dstrace_feedback_options {
	size_t size;
	uint8_t *bitmap;    /* the caller's; each counter stops at 255 */
	size_t bitmap_size; /* a power of two */
	/* An address in the program or library to be covered; NULL for the main program. */
	const void *object;
	uint64_t buffer;	      /* bytes of ring, which must hold one input; 0 for 4 MiB */
	enum dstrace_trace_kind kind; /* BTS or PT; 0 for the best that the machine has */
};

/* Only the thread that opens it can start and stop it. It begins stopped. */
DSTRACE_API int dstrace_feedback_open(const struct dstrace_feedback_options *options,
				      struct dstrace_feedback **feedback,
				      struct dstrace_error *error);

DSTRACE_API int dstrace_feedback_start(struct dstrace_feedback *feedback,
				       struct dstrace_error *error);

/*
 * Adds the branches since the start to the bitmap. -EOVERFLOW says that some are missing
 * from it, and why; the next input can be traced all the same.
 */
DSTRACE_API int dstrace_feedback_stop(struct dstrace_feedback *feedback,
				      struct dstrace_error *error);

/* Clears the bitmap. */
DSTRACE_API void dstrace_feedback_reset(struct dstrace_feedback *feedback);

/* @feedback may be NULL. In the child of a fork this leaves the parent's tracing alone. */
DSTRACE_API void dstrace_feedback_close(struct dstrace_feedback *feedback);

#endif
