/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Writing BTS records as chunks of perf's intel_bts event. */
#ifndef DSTRACE_BACKEND_BTS_BTS_WRITE_H
#define DSTRACE_BACKEND_BTS_BTS_WRITE_H

#include "perf_write/writer.h"

extern const struct write_ops bts_write_ops;

#endif
