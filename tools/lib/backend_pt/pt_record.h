/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Recording PT: its settings, and the rings that it needs. */
#ifndef DSTRACE_BACKEND_PT_PT_RECORD_H
#define DSTRACE_BACKEND_PT_PT_RECORD_H

#include "live/record_ops.h"

extern const struct record_ops pt_record_ops;

#endif
