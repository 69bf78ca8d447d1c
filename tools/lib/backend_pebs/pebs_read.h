/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the PEBS data and its setup in a recording. */
#ifndef DSTRACE_BACKEND_PEBS_PEBS_READ_H
#define DSTRACE_BACKEND_PEBS_PEBS_READ_H

#include "perf_read/trace.h"

extern const struct read_ops pebs_read_ops;

#endif
