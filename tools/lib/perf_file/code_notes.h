/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The layout of the notes that hold code which is in no file, and the kernel's symbols. */
#ifndef DSTRACE_PERF_FILE_CODE_NOTES_H
#define DSTRACE_PERF_FILE_CODE_NOTES_H

#include "perf_file/format.h"

#define CODE_NOTE_BYTES (32 << 10)

/* A zstd frame follows. Process -1 is the kernel. */
struct note_code {
	uint64_t address;
	uint32_t size; /* at most CODE_NOTE_BYTES */
	uint32_t packed_size;
};

/* But for the last, these hold for the data that follows them. */
enum code_note_kind {
	NOTE_CODE_VERSION = FIRST_CODE_NOTE, /* struct note_code, of one page */
	NOTE_CODE_DOUBT,		     /* struct note_range: it may be changing */
	NOTE_CODE_GONE,			     /* the same: the page is what is mapped there again */
	NOTE_CODE_LOST,			     /* the same, empty: all versions so far are in doubt */
	NOTE_MAPPINGS_LOST, /* the same, empty: those of the process are, or of all for -1 */
	NOTE_KERNEL_LOADED, /* the same: the kernel has new code there */
	NOTE_KERNEL_COPIED, /* the time when the kernel's symbols and code had been saved */
};

struct note_range {
	uint64_t address;
	uint64_t size;
};

#endif
