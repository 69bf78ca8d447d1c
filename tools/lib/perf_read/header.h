/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The start of a file: where its records are, and what kind of trace they hold. */
#ifndef DSTRACE_PERF_READ_HEADER_H
#define DSTRACE_PERF_READ_HEADER_H

#include "perf_read/trace.h"

/* Reads as far as it takes to tell which backend the file needs. */
int header_load(struct dstrace_trace *trace, struct dstrace_error *error);

/* After that: has the samples read, and not the branch trace. Fails if there are none. */
int header_turn_to_samples(struct dstrace_trace *trace, struct dstrace_error *error);

/* The same, for a trace that no backend can decode. The error names its kind. */
int header_pass_over_trace(struct dstrace_trace *trace, struct dstrace_error *error);

#endif
