/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The layout of the notes about mapped files and JIT maps. */
#ifndef DSTRACE_PERF_FILE_FILE_NOTES_H
#define DSTRACE_PERF_FILE_FILE_NOTES_H

#include "perf_file/format.h"

/* A struct note_file. The MMAP2 record of that file comes next. */
#define NOTE_FILE ((enum note_kind)FIRST_FILE_NOTE)

/* A size, then the next part of a zstd stream, which has the lines of the process's JIT map. */
#define NOTE_JIT_MAP ((enum note_kind)(FIRST_FILE_NOTE + 1))

/* A struct note_late_file. */
#define NOTE_LATE_FILE ((enum note_kind)(FIRST_FILE_NOTE + 2))

struct note_file {
	uint8_t digest[16]; /* all zeros if the recorder could not read the file */
	uint64_t
		ticket; /* if not 0, it had not read it yet, and a NOTE_LATE_FILE has this number */
};

struct note_late_file {
	struct note_file file;
	uint32_t build_id_size;
	uint8_t build_id[20];
};

#endif
