/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Turning the moments of a log, and the pieces of their stacks, into notes of the recording. */
#ifndef DSTRACE_LIVE_LOG_MOMENTS_H
#define DSTRACE_LIVE_LOG_MOMENTS_H

#include "live/merge.h"

/* Of each thread, so many of the latest faults keep their stacks. */
#define FAULTS_WITH_STACKS 4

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
