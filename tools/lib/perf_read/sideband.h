/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* perf's sideband: the records that tell of thread names, forks and mappings. */
#ifndef DSTRACE_PERF_READ_SIDEBAND_H
#define DSTRACE_PERF_READ_SIDEBAND_H

#include "perf_read/trace.h"

/* Tells the machine of a name, a fork or a mapping, and ignores other records. */
int sideband_load(struct dstrace_trace *trace, struct record *record, struct dstrace_error *error);

#endif
