/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
#ifndef DSTRACE_LIVE_CODE_H
#define DSTRACE_LIVE_CODE_H

#include "live/merge.h"

#define CODE_PAGE_SIZE 4096

/* A log record of our own, so that saved pages are merged by time like all else. */
#define LOG_CODE 0x8000

struct code_record {
	struct dstrace_log_header header;
	uint64_t address;
	char bytes[CODE_PAGE_SIZE];
};

/* It starts as all zeros, and ends with free(records.at). */
struct saved_code {
	ARRAY(struct code_record) records;
	struct feed feed; /* the records that are still to be written */
	uint64_t newest;
};

/* Takes the pages that the module has saved. */
int code_collect(struct saved_code *code, int device, struct dstrace_error *error);

/* Copies a live process's code that no file holds: what can be written, or what cannot. */
int code_write_live(struct merge *merge, const struct dstrace_origin *task, bool writable);

#endif
