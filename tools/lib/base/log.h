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
/* What DSTRACE_IOC_CODE tells. Only a copy and a name have bytes. */
#define LOG_CODE_CHANGE 0x8001

struct code_record {
	struct dstrace_log_header header;
	uint64_t address;
	uint64_t length;
	uint64_t kind; /* enum dstrace_code_kind */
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

static inline uint16_t code_change_size(enum dstrace_code_kind kind)
{
	if (kind == DSTRACE_CODE_NAMED)
		return offsetof(struct code_record, bytes) + DSTRACE_MAX_CODE_NAME;
	return kind == DSTRACE_CODE_COPY ? sizeof(struct code_record)
					 : offsetof(struct code_record, bytes);
}

/* Of the header, it sets only the type and the size. */
void make_map_record(union map_record *record, const struct dstrace_writer_mapping *mapping);

#endif
