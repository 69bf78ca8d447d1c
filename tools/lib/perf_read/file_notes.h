/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Loading the notes about mapped files and JIT maps. */
#ifndef DSTRACE_PERF_READ_FILE_NOTES_H
#define DSTRACE_PERF_READ_FILE_NOTES_H

#include "perf_read/trace.h"

/* Passes over a note of another kind. */
int file_notes_load(struct dstrace_trace *trace, struct record *record, const struct note *note,
		    struct dstrace_error *error);

/* What the recording tells of the file in @record, an MMAP2 whose body is @mmap. */
struct file_proof file_notes_proof(struct dstrace_trace *trace, const struct record *record,
				   const struct mmap2_record *mmap);

#endif
