/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Converting between the TSC and ns, in perf's way. Sums wrap, so @zero may be negative. */
#ifndef DSTRACE_DECODE_TSC_H
#define DSTRACE_DECODE_TSC_H

#include <stdint.h>

struct tsc_clock {
	uint64_t shift; /* below 64 */
	uint64_t mult;	/* 0 if the rate is unknown */
	uint64_t zero;
};

/* Both are exact while @mult << @shift fits in 64 bits, as it does for perf's clocks and ours. */
static inline uint64_t tsc_to_ns(const struct tsc_clock *clock, uint64_t tsc)
{
	uint64_t low = tsc & ((1ULL << clock->shift) - 1);

	return clock->zero + (tsc >> clock->shift) * clock->mult +
	       (low * clock->mult >> clock->shift);
}

/* 0 for a time before the TSC's start. */
static inline uint64_t tsc_from_ns(const struct tsc_clock *clock, uint64_t ns)
{
	ns -= clock->zero;
	if ((int64_t)ns < 0)
		return 0;
	return (ns / clock->mult << clock->shift) +
	       (ns % clock->mult << clock->shift) / clock->mult;
}

/* Keeps the rate, and makes @tsc and @time one moment. */
static inline void tsc_clock_set(struct tsc_clock *clock, uint64_t tsc, uint64_t time)
{
	clock->zero += time - tsc_to_ns(clock, tsc);
}

/*
 * @tsc and @time are one moment. It takes the largest shift at which @mult fits in perf's 32 bits.
 */
static inline struct tsc_clock tsc_clock_make(uint32_t tsc_khz, uint64_t tsc, uint64_t time)
{
	struct tsc_clock clock = { .shift = 32 };

	do {
		clock.shift--;
		clock.mult = ((1000000ULL << clock.shift) + tsc_khz / 2) / tsc_khz;
	} while (clock.mult > UINT32_MAX);
	tsc_clock_set(&clock, tsc, time);
	return clock;
}

#endif
