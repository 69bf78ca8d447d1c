/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Recording PEBS: its settings, and the rings that it needs. */
#ifndef DSTRACE_BACKEND_PEBS_PEBS_RECORD_H
#define DSTRACE_BACKEND_PEBS_PEBS_RECORD_H

#include "live/record_ops.h"

extern const struct record_ops pebs_record_ops;

#endif
