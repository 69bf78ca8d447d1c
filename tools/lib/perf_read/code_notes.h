/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Loading the notes that hold code which is in no file, and the kernel's symbols. */
#ifndef DSTRACE_PERF_READ_CODE_NOTES_H
#define DSTRACE_PERF_READ_CODE_NOTES_H

#include "perf_read/trace.h"

/* Passes over a note of another kind. */
int code_notes_load(struct dstrace_trace *trace, struct record *record, const struct note *note,
		    struct dstrace_error *error);

#endif
