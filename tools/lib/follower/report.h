/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The follower's messages to the recorder. Log records are dated follower.time. */
#ifndef DSTRACE_FOLLOWER_REPORT_H
#define DSTRACE_FOLLOWER_REPORT_H

#include "follower/task.h"

void report_open(int pipe);
/* It waits for the recorder to make room, and so do the tasks. False once that has gone. */
bool report_flush(void);

/* Gives @task its tracer. */
void report_begin(struct task *task);
void report_missed(const char *why);

void report_data(struct task *task, const void *data, size_t size);

/* Fills in the rest of a header that has its type and size. */
void report_record(const struct task *task, struct dstrace_log_header *header);
void report_reason(const struct task *task, enum dstrace_log_type type, uint32_t reason,
		   uint64_t value);
void report_name(const struct task *task, enum dstrace_log_type type, pid_t tid, const char *name);
void report_mapping(const struct task *task, const struct dstrace_writer_mapping *mapping);
void report_page(const struct task *task, uint64_t address, const char page[CODE_PAGE_SIZE]);

/* Of one page. Only a copy has the bytes of a @page. */
void report_change(const struct task *task, enum dstrace_code_kind kind, uint64_t address,
		   const char *page);

/* A gap of unknown size is left out if it follows one of the same reason, with no data between. */
void report_gap(struct task *task, uint32_t reason, uint64_t lost);

#define LOG_HEADER(log_type, record_type)                       \
	{                                                       \
		.type = (log_type), .size = sizeof(record_type) \
	}

#endif
