/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Turning the moments of a log, and the pieces of their stacks, into notes of the recording. */
#ifndef DSTRACE_LIVE_LOG_MOMENTS_H
#define DSTRACE_LIVE_LOG_MOMENTS_H

#include "live/merge.h"

/* Of each thread, so many of the latest faults keep their stacks. */
#define FAULTS_WITH_STACKS 4

static inline bool is_fault_record(const struct dstrace_log_header *record)
{
	return record->type == DSTRACE_LOG_MOMENT &&
	       ((const struct dstrace_log_moment *)record)->occasion == DSTRACE_AT_FAULT;
}

static inline bool is_stack_of_fault(const struct dstrace_log_header *record)
{
	return record->type == DSTRACE_LOG_STACK &&
	       ((const struct dstrace_log_stack *)record)->occasion == DSTRACE_AT_FAULT;
}

/* Whether the feed's next @record is of a fault that those ahead will displace without a trace. */
bool merge_would_drop(const struct merge *merge, const struct feed *feed,
		      const struct dstrace_log_header *record);

/* These two return 0 or -ENOMEM. A failure to write stays in the sink. */
int merge_stack(struct merge *merge, struct feed *feed, const struct dstrace_log_stack *piece);
int merge_moment(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
		 const struct dstrace_log_moment *logged);

/* Each writes a moment with the little that is known, unless the log has just had a whole one. */
void merge_fatal(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
		 const struct dstrace_log_fatal *fatal);
void merge_stop(struct merge *merge, struct feed *feed, const struct dstrace_origin *at);

/* At the end of the feed's trace: writes the faults that it has held back. */
void merge_held_faults(struct merge *merge, struct feed *feed);

void feed_free_moments(struct feed *feed);

#endif
