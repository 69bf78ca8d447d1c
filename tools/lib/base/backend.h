/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A backend is the code for one kind of tracing, such as BTS. Each has a folder, backend_NAME/,
 * which defines one struct backend. backends/list.c lists them, and passes the one that is wanted
 * down to the recorder, the writer and the reader. Those never ask which it is.
 *
 * Each layer defines the operations that it needs. Initialise these structs by position, with no
 * field names: then -Wmissing-field-initializers makes a missing member a compile error.
 */
#ifndef DSTRACE_BASE_BACKEND_H
#define DSTRACE_BASE_BACKEND_H

#include <linux/dstrace.h>

#include <dstrace/base.h>

struct backend {
	enum dstrace_trace_kind kind;
	enum dstrace_unit unit; /* the hardware, as the module numbers it */
	struct dstrace_kind_info info;

	const struct record_ops *record; /* live/record_ops.h */
	const struct write_ops *write;	 /* perf_write/writer.h */
	const struct read_ops *read;	 /* perf_read/trace.h */
	const struct cursor_ops *cursor; /* cursor/cursor.h */

	/* NULL if the kernel has no driver for it: tracing without the module is then refused. */
	const struct perf_driver *driver; /* follower/driver.h */
	/* NULL if it gives no branches: feedback for a fuzzer is then refused. */
	const struct self_decoder_ops *self_decoder; /* live/self_decoder.h */
};

/* For a parameter of an operation that one backend has no use for. */
#define UNUSED __attribute__((unused))

#endif
