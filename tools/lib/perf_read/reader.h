/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Opening a recording. backends/open.c calls these in order, and finds the backend in between. */
#ifndef DSTRACE_PERF_READ_READER_H
#define DSTRACE_PERF_READ_READER_H

#include "perf_read/trace.h"

/*
 * These unpack the input if need be. @raw says that it is no perf.data file. Whether or not they
 * succeed, reader_finish() follows.
 */
int reader_open_path(const char *path, bool raw, struct dstrace_trace **trace,
		     struct dstrace_error *error);
int reader_open_fd(int fd, const char *name, bool raw, struct dstrace_trace **result,
		   struct dstrace_error *error);

/* After header_load(): loads the events and the machine. */
int reader_load(struct dstrace_trace *trace, const struct backend *backend,
		struct dstrace_error *error);

/* @err is the result so far. On failure it closes the trace, and sets it to NULL. */
int reader_finish(struct dstrace_trace **trace, int err, struct dstrace_error *error);

#endif
