/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Compacting a flight recorder's logs, by dropping records that later ones have replaced. */
#ifndef DSTRACE_LIVE_LOG_COMPACT_H
#define DSTRACE_LIVE_LOG_COMPACT_H

#include "live/merge.h"

struct kept_log {
	char *records;
	size_t size;
	uint64_t oldest; /* the position of the first data that is kept with it */
};

/* Whether a later record can make this one useless. */
bool is_replaceable(const struct dstrace_log_header *record);

/*
 * Takes out the records that were replaced before any kept data could need them.
 * @logs are all that will be merged, and are complete up to the time @until.
 * False, with no change, if there is no memory.
 */
bool compact_logs(struct kept_log *logs, size_t count, uint64_t until, bool emulated);

#endif
