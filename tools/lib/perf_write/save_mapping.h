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
struct code_cache {
	struct timespec started; /* by the clock that stamps files */
	struct known_file files[256];
	struct build_id vdso64;
	struct build_id vdso32;
};

void save_mapping(struct sink *sink, struct code_cache *cache, const struct dstrace_origin *at,
		  const struct dstrace_writer_mapping *mapping);

#endif
