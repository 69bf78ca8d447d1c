/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Turning the steps of a recording of samples into batches of them. */
#ifndef DSTRACE_BACKEND_PEBS_PEBS_CURSOR_H
#define DSTRACE_BACKEND_PEBS_PEBS_CURSOR_H

#include "cursor/cursor.h"

extern const struct cursor_ops pebs_cursor_ops;

#endif
