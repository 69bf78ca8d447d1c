/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The backend for the Branch Trace Store (BTS), which stores the source and target of each branch.
 */
#ifndef DSTRACE_BACKEND_BTS_BTS_BACKEND_H
#define DSTRACE_BACKEND_BTS_BTS_BACKEND_H

#include "base/backend.h"

extern const struct backend bts_backend;

#endif
