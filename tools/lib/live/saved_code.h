/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Copies of code that no file holds, such as a JIT's. PT cannot be decoded without them. */
#ifndef DSTRACE_LIVE_SAVED_CODE_H
#define DSTRACE_LIVE_SAVED_CODE_H

#include "base/log.h"
#include "live/merge.h"
#include "source/source.h"

/* It starts as all zeros, and ends with free(records.at). */
struct saved_code {
	ARRAY(char) records; /* a log */
	struct feed feed;    /* the records that are still to be written */
	uint64_t newest;
};

/* Takes what @source has to tell of code. */
int code_collect(struct saved_code *code, const struct source *source, struct dstrace_error *error);

/* Logs the present mappings of @pid, or of all processes if that is -1, after some were lost. */
int code_relist(struct saved_code *code, pid_t pid, struct dstrace_error *error);

/* Copies a live process's code that no file holds, and that cannot be written. */
int code_write_fixed(struct merge *merge, const struct dstrace_origin *task);

#endif
