/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
#ifndef DSTRACE_LIVE_BACKLOG_H
#define DSTRACE_LIVE_BACKLOG_H

#include "live/merge.h"
#include "live/rings.h"

/*
 * A flight recorder's memory of one tracer. Its data ring overwrites, but its
 * log streams into here, since old mappings still name new branches.
 */
struct backlog {
	char *log;
	size_t log_size;
	size_t log_room;
	char *data;
	bool stopped; /* it has reached a stop range */
};

/* Empties the log ring. False if there is no memory. */
bool backlog_collect(struct backlog *backlog, struct rings *rings);

/* For a tracer that has stopped: copies its data too, and points @feed at it all. */
bool backlog_seal(struct backlog *backlog, struct rings *rings, size_t record_size,
		  struct feed *feed);

void backlog_free(struct backlog *backlog);

#endif
