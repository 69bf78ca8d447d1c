/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Recording what was mapped, with its build id, so that a reader can name the code on any machine.
 */
#ifndef DSTRACE_PERF_WRITE_SAVE_MAPPING_H
#define DSTRACE_PERF_WRITE_SAVE_MAPPING_H

#include <time.h>

#include "base/binary.h"
#include "perf_write/sink.h"

struct known_file {
	struct stat status;
	struct build_id build_id;
};

/* What has been read already. It starts as all zeros, but for @started. */
struct saved_files {
	struct timespec started; /* by the clock that stamps files */
	struct known_file files[256];
	struct build_id vdso64;
	struct build_id vdso32;
};

void saved_files_begin(struct saved_files *files);

void save_mapping(struct sink *sink, struct saved_files *files, const struct dstrace_origin *at,
		  const struct dstrace_writer_mapping *mapping);

/* Puts the notes that have to wait for the end of the trace. */
static inline void saved_files_finish(struct saved_files *files, struct sink *sink)
{
	(void)files;
	(void)sink;
}

static inline void saved_files_free(struct saved_files *files)
{
	(void)files;
}

#endif
