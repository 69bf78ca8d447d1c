/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Recording what was mapped, with its build id and digest, so that a reader can tell that very file
 * on any machine; and the maps of JIT compilers.
 */
#ifndef DSTRACE_PERF_WRITE_SAVE_MAPPING_H
#define DSTRACE_PERF_WRITE_SAVE_MAPPING_H

#include "keep/keeper_thread.h"
#include "perf_write/sink.h"

/* It starts as all zeros. */
struct saved_files {
	struct keeper_thread *keeper; /* NULL if there was no memory for it */
	struct build_id vdso64;
	struct build_id vdso32;
};

void saved_files_begin(struct saved_files *files);

void save_mapping(struct sink *sink, struct saved_files *files, const struct dstrace_origin *at,
		  const struct dstrace_writer_mapping *mapping);

/* Puts what the keeper has found out meanwhile: late files, and the maps of JITs that have ended.
 */
void saved_files_put_news(struct saved_files *files, struct sink *sink);

/* Waits for the rest, and puts it. */
void saved_files_finish(struct saved_files *files, struct sink *sink);

/* Waits until the files are in the cache. */
void saved_files_free(struct saved_files *files);

#endif
