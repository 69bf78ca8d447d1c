/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Reading clocks, and comparing the times of files. */
#ifndef DSTRACE_BASE_CLOCK_H
#define DSTRACE_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND 1000000000LL

static inline int64_t time_in_ns(const struct timespec *time)
{
	return time->tv_sec * NS_PER_SECOND + time->tv_nsec;
}

static inline int64_t clock_in_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return time_in_ns(&now);
}

/* A moment of CLOCK_MONOTONIC, by CLOCK_REALTIME, which stamps files. */
static inline int64_t realtime_of(uint64_t time)
{
	return clock_in_ns(CLOCK_REALTIME) - clock_in_ns(CLOCK_MONOTONIC) + time;
}

static inline bool time_is_later(const struct timespec *a, const struct timespec *b)
{
	return a->tv_sec != b->tv_sec ? a->tv_sec > b->tv_sec : a->tv_nsec > b->tv_nsec;
}

#endif
