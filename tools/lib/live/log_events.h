/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Turning a source's log records into events of the recording. */
#ifndef DSTRACE_LIVE_LOG_EVENTS_H
#define DSTRACE_LIVE_LOG_EVENTS_H

#include "live/merge.h"

/* Writes a gap for each new task that never got a tracer. */
int merge_untraced(struct merge *merge);

/* The origin of the next event of @task. It gets a time that no other event has. */
struct dstrace_origin merge_origin(struct merge *merge, const struct dstrace_origin *task,
				   uint64_t time);

/* Writes one log record. The data before it must have been written. */
int merge_event(struct merge *merge, struct feed *feed, const struct dstrace_log_header *record);

#endif
