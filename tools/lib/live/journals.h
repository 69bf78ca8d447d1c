/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Writing feeds whose data is a translator's journal, as Processor Trace. */
#ifndef DSTRACE_LIVE_JOURNALS_H
#define DSTRACE_LIVE_JOURNALS_H

#include "live/merge.h"

/* The next @size bytes of @feed. @time is that of the record which follows them, or 0. */
int journal_write(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
		  size_t size, uint64_t time);

/* After the data that comes before @record, and before @record itself is written. */
int journal_reach(struct merge *merge, struct feed *feed, const struct dstrace_log_header *record);

/* A safe guess of what the data of @feed will take in the file. */
uint64_t journal_estimate(const struct merge *merge, const struct feed *feed);

#endif
