/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The one list of backends. A new one is a value of enum dstrace_trace_kind and a case in list.c.
 */
#ifndef DSTRACE_BACKENDS_LIST_H
#define DSTRACE_BACKENDS_LIST_H

#include "base/backend.h"

/* NULL for 0, and past the last kind. */
const struct backend *backend_of(enum dstrace_trace_kind kind);

/* The kinds are the numbers from 1 up to this. */
enum dstrace_trace_kind backend_last_kind(void);

#endif
