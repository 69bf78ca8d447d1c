/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Recording what code was mapped, so that a reader can name it on any machine. */
#ifndef DSTRACE_PERF_WRITE_SAVE_CODE_H
#define DSTRACE_PERF_WRITE_SAVE_CODE_H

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

/* @at is NULL for the kernel. */
void save_memory(struct sink *sink, const struct dstrace_origin *at, uint64_t address,
		 const char *bytes, size_t size);

/* False if that memory cannot be read from @kcore, which may be -1. */
bool save_kernel_memory(struct sink *sink, int kcore, uint64_t address, uint64_t size);

/* Fails for what it cannot read. Failures to write go to the sink. */
int save_kernel(struct sink *sink, const char *root, bool with_code, struct dstrace_error *error);

#endif
