/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The log of <linux/dstrace.h>, with what the library adds to it. */
#ifndef DSTRACE_BASE_LOG_H
#define DSTRACE_BASE_LOG_H

#include <limits.h>
#include <linux/dstrace.h>

#include <dstrace/writer.h>

#define CODE_PAGE_SIZE 4096

/* As a log record, a saved page is merged by time like all else. */
#define LOG_CODE 0x8000

struct code_record {
	struct dstrace_log_header header;
	uint64_t address;
	char bytes[CODE_PAGE_SIZE];
};

/* Beyond enum dstrace_gap_reason: the module has no such gaps. */
enum {
	GAP_GUEST = 64,
	GAP_REMAPPED,
};

union map_record {
	struct dstrace_log_map map;
	char room[sizeof(struct dstrace_log_map) + PATH_MAX];
};

/* Of the header, it sets only the type and the size. */
void make_map_record(union map_record *record, const struct dstrace_writer_mapping *mapping);

#endif
