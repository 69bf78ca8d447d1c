/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Writing PT as chunks of perf's intel_pt event. */
#ifndef DSTRACE_BACKEND_PT_PT_WRITE_H
#define DSTRACE_BACKEND_PT_PT_WRITE_H

#include "perf_write/writer.h"

extern const struct write_ops pt_write_ops;

#endif
