/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Copies of code that no file holds, such as a JIT's. PT cannot be decoded without them. */
#ifndef DSTRACE_LIVE_SAVED_CODE_H
#define DSTRACE_LIVE_SAVED_CODE_H

#include "base/log.h"
#include "live/merge.h"
#include "source/source.h"

/* It starts as all zeros, and ends with free(records.at). */
struct saved_code {
	ARRAY(struct code_record) records;
	struct feed feed; /* the records that are still to be written */
	uint64_t newest;
};

/* Takes the pages that @source has saved. */
int code_collect(struct saved_code *code, const struct source *source, struct dstrace_error *error);

/* Copies a live process's code that no file holds: what can be written, or what cannot. */
int code_write_live(struct merge *merge, const struct dstrace_origin *task, bool writable);

#endif
