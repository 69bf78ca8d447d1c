/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A flight recorder's copy of one tracer's log and, at the end, of its data. */
#ifndef DSTRACE_LIVE_BACKLOG_H
#define DSTRACE_LIVE_BACKLOG_H

#include "live/merge.h"
#include "live/rings.h"

/*
 * The data ring overwrites itself, but the log ring is emptied into here: an old mapping is still
 * needed to name new branches.
 */
struct backlog {
	char *log;
	size_t log_size;
	size_t log_room;
	size_t new_size; /* of the records at its end that were last collected */
	char *data;
	bool stopped; /* it has reached a stop range */
	bool crashed;
	pid_t lost_mappings_of;	  /* or 0; the caller may set it back to 0 */
	pid_t tid;		  /* of the newest record, since an exec can change it */
	uint64_t newest;	  /* the time of that */
	uint64_t looked;	  /* the time of its latest look */
	size_t replaceable_bytes; /* of records, which the caller may set back to 0 */
};

/* Empties the log ring. False if there is no memory. */
bool backlog_collect(struct backlog *backlog, struct rings *rings);

/* Adds a log record of the caller's own. */
bool backlog_add(struct backlog *backlog, const struct dstrace_log_header *record);

/*
 * Seals the backlog: copies the data ring too, and points @feed at both copies, which last until
 * the next of these calls. The tracer may go on running meanwhile.
 */
bool backlog_seal(struct backlog *backlog, struct rings *rings, size_t record_size,
		  struct feed *feed);

/* After the last seal: forgets all but the newest @bytes of data. */
void backlog_cut(struct backlog *backlog, size_t bytes, size_t record_size, struct feed *feed);

void backlog_free(struct backlog *backlog);

#endif
