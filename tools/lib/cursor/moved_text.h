/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding out which of the moves of model/moves.h hold the code of their files. */
#ifndef DSTRACE_CURSOR_MOVED_TEXT_H
#define DSTRACE_CURSOR_MOVED_TEXT_H

#include "perf_read/trace.h"

/* For a trace that is open, and has no cursor yet. Returns 0 or -ENOMEM. */
int moved_text_prove(struct dstrace_trace *trace, struct dstrace_error *error);

#endif
