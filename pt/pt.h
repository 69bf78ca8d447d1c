/* SPDX-License-Identifier: GPL-2.0 */
/* The Processor Trace backend. */
#ifndef DSTRACE_PT_PT_H
#define DSTRACE_PT_PT_H

#include "core/base/backend.h"

extern struct dstrace_backend dstrace_pt_backend;

#endif /* DSTRACE_PT_PT_H */
