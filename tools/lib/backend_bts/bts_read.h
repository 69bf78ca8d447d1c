/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the BTS data and its setup in a recording. */
#ifndef DSTRACE_BACKEND_BTS_BTS_READ_H
#define DSTRACE_BACKEND_BTS_BTS_READ_H

#include "perf_read/trace.h"

/* A compressed recording of ours has a struct branch_sample for each record. */
static inline bool bts_is_in_samples(const struct dstrace_trace *trace)
{
	return trace->piped && !trace->foreign;
}

extern const struct read_ops bts_read_ops;

#endif
