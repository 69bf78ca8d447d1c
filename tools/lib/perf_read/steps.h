/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The steps of a native recording, as its notes have them. */
#ifndef DSTRACE_PERF_READ_STEPS_H
#define DSTRACE_PERF_READ_STEPS_H

#include "perf_read/trace.h"

static inline bool note_is_step(const struct note *note)
{
	return note->kind == NOTE_DATA || note->kind == NOTE_GAP || note->kind == NOTE_SWITCH;
}

/* From @position on, items say that names may be wrong. */
static inline void trace_lose_mappings(struct dstrace_trace *trace, uint64_t position)
{
	if (!trace->mappings_lost || position < trace->mappings_lost)
		trace->mappings_lost = position ?: 1;
}

/*
 * Reads a record that is in no step's span, and takes its @note; the kind is 0 if it is no note.
 * A sample or a chunk that is on its own is damage, since passing over it would be a silent loss.
 */
int steps_read_record(struct records *records, uint64_t offset, struct record *record,
		      struct note *note, struct dstrace_error *error);

/*
 * Takes a step from its note, and moves @record->next past its span. Data that fails its checksum
 * makes it a gap. With @skim, data that has a checksum is neither checked nor found.
 */
int steps_take(struct dstrace_trace *trace, struct record *record, const struct note *note,
	       bool skim, struct step *step, struct dstrace_error *error);

/* Makes dstrace_trace_check() tell of damage at @offset, unless it has something else to tell. */
void steps_tell_damage(struct dstrace_trace *trace, uint64_t offset);

#endif
