/* SPDX-License-Identifier: GPL-2.0 */
/* The Branch Trace Store backend. */
#ifndef DSTRACE_BTS_BTS_H
#define DSTRACE_BTS_BTS_H

#include "core/base/backend.h"

extern struct dstrace_backend dstrace_bts_backend;

#endif /* DSTRACE_BTS_BTS_H */
