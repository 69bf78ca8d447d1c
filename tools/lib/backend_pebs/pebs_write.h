/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Writing PEBS records as the samples that perf would have made of them. */
#ifndef DSTRACE_BACKEND_PEBS_PEBS_WRITE_H
#define DSTRACE_BACKEND_PEBS_PEBS_WRITE_H

#include "perf_write/writer.h"

extern const struct write_ops pebs_write_ops;

#endif
