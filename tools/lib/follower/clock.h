/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Converting between CLOCK_MONOTONIC, which dates perf records, and the TSC, which dates PT. */
#ifndef DSTRACE_FOLLOWER_CLOCK_H
#define DSTRACE_FOLLOWER_CLOCK_H

#include <stdint.h>

/* By the TSC, and by CLOCK_MONOTONIC in ns. */
struct clock_reading {
	uint64_t tsc;
	uint64_t time;
	uint64_t error; /* of @time, at most */
};

uint64_t clock_now(void);
struct clock_reading clock_read(void);

/* @time is near the two moments, or between them. */
uint64_t clock_tsc_at(const struct clock_reading *first, const struct clock_reading *last,
		      uint64_t time);

#endif
