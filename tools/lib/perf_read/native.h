/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Reading a native recording: one that dstrace's writer made, with its notes. */
#ifndef DSTRACE_PERF_READ_NATIVE_H
#define DSTRACE_PERF_READ_NATIVE_H

#include "perf_read/trace.h"

/*
 * Fills the machine and provides the steps. @begin is the first note. After -EBADMSG the trace is
 * usable: it has gaps for the damage or, with no checksums, ends there. So it is after -ENOMEM, if
 * a limit of the machine was the cause.
 */
int native_load(struct dstrace_trace *trace, struct record *begin, struct dstrace_error *error);

/*
 * For a load_setup(): reads the note that follows the first, which must be of @kind. It also checks
 * what comes before the first, since a backend that has a setup takes some of it from there.
 */
int native_read_setup(struct dstrace_trace *trace, enum note_kind kind, void *setup, size_t size,
		      struct dstrace_error *error);

/* For a find_data(): the data is samples of @each bytes, after @preamble bytes. */
int native_find_samples(struct dstrace_trace *trace, struct record *record, struct step *step,
			uint32_t preamble, uint32_t each, struct dstrace_error *error);

/* For a find_data(): the data is in an AUXTRACE chunk of @size bytes, after @preamble of them. */
int native_find_chunk(struct dstrace_trace *trace, struct record *record, struct step *step,
		      uint32_t preamble, uint64_t size, struct dstrace_error *error);

#endif
