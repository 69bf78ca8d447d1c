/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the PT data and its setup in a recording. */
#ifndef DSTRACE_BACKEND_PT_PT_READ_H
#define DSTRACE_BACKEND_PT_PT_READ_H

#include "perf_read/trace.h"

extern const struct read_ops pt_read_ops;

#endif
