/* SPDX-License-Identifier: GPL-2.0 */
/* Picking one counter's records out of the PEBS buffer that all counters share. */
#ifndef DSTRACE_PEBS_RECORDS_H
#define DSTRACE_PEBS_RECORDS_H

#include <linux/types.h>

#include "pebs/layout.h"

/* The counter whose records to pick, and their format. */
struct pebs_taker {
	unsigned int format;
	size_t record_size;
	unsigned int counter;		/* its bit in IA32_PERF_GLOBAL_STATUS */
	u64 other_counters;		/* that may use PEBS; needed for formats 1 and 2 */
	bool user_only;
};

enum pebs_verdict {
	PEBS_TAKEN,
	PEBS_SKIPPED,
	PEBS_LOST,			/* it may be ours, but that cannot be told */
};

/* 0 where the format lacks a field. */
struct pebs_summary {
	u64 ip;
	u64 address;
	u64 latency;
};

size_t pebs_size_at(const struct pebs_taker *taker, const void *record, size_t left);
enum pebs_verdict pebs_take(const struct pebs_taker *taker, const void *record, u64 *copy);
struct pebs_summary pebs_summarize(const struct pebs_taker *taker, const u64 *copy);

#endif /* DSTRACE_PEBS_RECORDS_H */
