/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Receiving the follower's messages from its pipe, and putting them into rings like the module's.
 */
#ifndef DSTRACE_SOURCE_INBOX_H
#define DSTRACE_SOURCE_INBOX_H

#include <linux/dstrace.h>

#include <dstrace/base.h>

#include "base/table.h"
#include "follower/follower.h"

/* It starts as all zeros. */
struct inbox {
	size_t record_size;
	bool overwrite;

	char *bytes;
	size_t start, end, room;
	struct message message;	      /* whose body comes next; its size is what is left */
	struct table tracers;	      /* by id */
	struct dstrace_ioc_next next; /* the latest, for its count of missed tasks */
	bool blocked;		      /* by a ring that is full */
};

/* Reads once from @pipe. Returns the number of bytes, or a negative errno. */
ssize_t inbox_read(struct inbox *inbox, int pipe);

/* Fills the rings until a tracer is new, and returns its id; or else 0, or a negative errno. */
int inbox_deliver(struct inbox *inbox);

/* Whether the reader has anything left to do for this tracer. */
bool inbox_has_news(const struct inbox *inbox, uint32_t id);

/* No more messages will come. Returns false if a tracer had not ended. */
bool inbox_end(struct inbox *inbox);

/* As the operations of a source. */
void *inbox_map(const struct inbox *inbox, uint32_t id, enum dstrace_region region, size_t size);
void inbox_release(struct inbox *inbox, uint32_t id);

void inbox_free(struct inbox *inbox);

#endif
