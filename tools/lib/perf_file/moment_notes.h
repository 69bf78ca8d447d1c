/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The layout of the notes that hold moments. They are no steps, so older readers pass them over. */
#ifndef DSTRACE_PERF_FILE_MOMENT_NOTES_H
#define DSTRACE_PERF_FILE_MOMENT_NOTES_H

#include "perf_file/format.h"

#define STACK_NOTE_BYTES (32 << 10)
/* Of one moment: as many as its note can list. */
#define MOST_STACK_NOTES 2048

enum moment_note_kind {
	NOTE_MOMENT = FIRST_MOMENT_NOTE, /* struct note_moment; it is in the index */
	NOTE_STACK,			 /* the size of a zstd frame, in 64 bits, and that frame */
};

#define NOTE_MOMENT_32_BIT	(1 << 0)
#define NOTE_MOMENT_HAS_ADDRESS (1 << 1)

/* Unless it is an exit, a struct note_state follows, and then a struct note_stack for each. */
struct note_moment {
	uint64_t place; /* the offset where it belongs, which may be before the note */
	uint32_t kind;
	int32_t status;
};

/* The fields are those of struct dstrace_moment. */
struct note_state {
	uint32_t flags;
	uint32_t register_mask;
	int32_t signal;
	int32_t code;
	uint32_t memory;
	int32_t waits_for;
	uint64_t address;
	uint64_t faults;
	int64_t call;
	uint64_t arguments[6];
	uint64_t registers[18];
	uint64_t stack_notes;
};

struct note_stack {
	uint64_t offset; /* of a NOTE_STACK */
	uint64_t address;
	uint64_t size; /* unpacked; at most STACK_NOTE_BYTES */
};

#endif
