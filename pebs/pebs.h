/* SPDX-License-Identifier: GPL-2.0 */
/* The Precise Event-Based Sampling backend. */
#ifndef DSTRACE_PEBS_PEBS_H
#define DSTRACE_PEBS_PEBS_H

#include "core/base/backend.h"

extern struct dstrace_backend dstrace_pebs_backend;

#endif /* DSTRACE_PEBS_PEBS_H */
