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

#endif
