/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The recorder's state, which the files of live/ share. */
#ifndef DSTRACE_LIVE_RECORDER_STATE_H
#define DSTRACE_LIVE_RECORDER_STATE_H

#include <dstrace/files.h>

#include "base/procfs.h"
#include "live/backlog.h"
#include "live/record_ops.h"
#include "live/saved_code.h"

/*
 * A tracer, as the recorder sees it. When its task has gone, a flight recorder seals it: it copies
 * the rings into the backlog, and unmaps them.
 */
struct mapped_tracer {
	struct feed feed;
	struct rings rings;
	struct backlog backlog;
	uint64_t log_head; /* when the feed was last filled */
	bool ended;	   /* likewise */
	pid_t tid;
};

/* A flight recorder's account of its memory. */
struct flight {
	size_t passed;	    /* so many of the sealed tracers have been cut down */
	size_t whole_bytes; /* of the others' data */
	const struct mapped_tracer
		*spared;	  /* the latest to crash or reach a stop, which is spared */
	uint64_t newest;	  /* the time of a record */
	size_t replaceable_bytes; /* logged since the logs were last compacted */
	size_t compacted_bytes;	  /* that were left then */
	size_t compacted_code;	  /* of those, in saved code */
};

struct dstrace_recorder {
	struct dstrace_recorder_options options;
	struct dstrace_file_watcher watcher; /* that of @options */
	struct dstrace_recorder_status status;
	const struct backend *backend;
	struct dstrace_ioc_info info;
	struct ring_needs needs;
	struct dstrace_ioc_attach settings; /* the unit, the backend's settings and the ranges */
	struct saved_code code;
	struct source source;
	ARRAY(struct mapped_tracer *) tracers; /* mapped */
	ARRAY(struct mapped_tracer *) sealed;
	struct flight flight;
	struct merge merge;
	bool keeps_files; /* it has a writer for good, unlike a debugger's */
	bool traces_self;

	pid_t debugged; /* the process whose tracees these are; or 0 */
	char untraced_reason[DSTRACE_TEXT_SIZE];
};

/* The sealed ones, and then the mapped ones. */
static inline struct mapped_tracer *any_tracer(const struct dstrace_recorder *recorder,
					       size_t index)
{
	return index < recorder->sealed.count
		       ? recorder->sealed.at[index]
		       : recorder->tracers.at[index - recorder->sealed.count];
}

#endif
