/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Turning the steps of a PT recording into batches of branches. */
#ifndef DSTRACE_BACKEND_PT_PT_CURSOR_H
#define DSTRACE_BACKEND_PT_PT_CURSOR_H

#include "backend_pt/pt_work.h"

extern const struct cursor_ops pt_cursor_ops;

#endif
