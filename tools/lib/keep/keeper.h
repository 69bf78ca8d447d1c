/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The keeper finds out which file each mapping was of, while that can still be known, and has it
 * copied into the cache. It also follows the maps of JIT compilers.
 */
#ifndef DSTRACE_KEEP_KEEPER_H
#define DSTRACE_KEEP_KEEPER_H

#include <linux/dstrace.h>

#include "keep/jit_watch.h"
#include "store/file_id.h"

enum file_verdict {
	FILE_KNOWN,
	FILE_UNREADABLE, /* or no ELF file */
	FILE_WRITTEN,	 /* since it was mapped */
	FILE_GONE,	 /* or replaced */
};

struct identity {
	enum file_verdict verdict;
	struct file_id id;
};

struct keeper;

/* NULL if there is no memory. */
struct keeper *keeper_open(void);

/* Waits for the copies. @keeper may be NULL. */
void keeper_close(struct keeper *keeper);

void handed_file_close(struct dstrace_ioc_file *file);

/* Takes over the descriptors that DSTRACE_IOC_FILE gave. Call it before the mapping is noticed. */
void keeper_take(struct keeper *keeper, const struct dstrace_ioc_file *given);

/* Looks at a mapping now, and returns what its file is. */
struct identity keeper_notice(struct keeper *keeper, const struct dstrace_origin *at,
			      const struct dstrace_writer_mapping *mapping);

/* For a flight recorder, which writes late: from now on, each mapping is noticed as it is logged.
 */
void keeper_expect_notices(struct keeper *keeper);

/* What was noticed of a mapping; it is noticed now, unless notices are expected. */
struct identity keeper_identify(struct keeper *keeper, const struct dstrace_origin *at,
				const struct dstrace_writer_mapping *mapping);

/* Whether a mapping is of a file, and not of memory that only looks like one. */
bool mapping_has_file(const struct dstrace_writer_mapping *mapping);

struct jit_watch *keeper_jits(struct keeper *keeper);

/* Waits for the copies, and returns the first failure. */
int keeper_wait(struct keeper *keeper, struct dstrace_error *error);

#endif
