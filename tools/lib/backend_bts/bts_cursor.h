/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Turning the steps of a BTS recording into batches of branches. */
#ifndef DSTRACE_BACKEND_BTS_BTS_CURSOR_H
#define DSTRACE_BACKEND_BTS_BTS_CURSOR_H

#include "cursor/cursor.h"

extern const struct cursor_ops bts_cursor_ops;

#endif
