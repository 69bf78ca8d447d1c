/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Reading a file of BTS that perf wrote. */
#ifndef DSTRACE_BACKEND_BTS_BTS_FOREIGN_H
#define DSTRACE_BACKEND_BTS_BTS_FOREIGN_H

#include "perf_read/trace.h"

/* As load_foreign() of struct read_ops. */
int bts_load_foreign(struct dstrace_trace *trace, struct dstrace_error *error);

#endif
