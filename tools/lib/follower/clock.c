// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <x86intrin.h>

#include "base/clock.h"
#include "follower/clock.h"

#define READINGS 16

uint64_t clock_now(void)
{
	return clock_in_ns(CLOCK_MONOTONIC);
}

/* Of several readings, the one that was least disturbed. */
struct clock_reading clock_read(void)
{
	struct clock_reading best = { .error = UINT64_MAX };

	for (int i = 0; i < READINGS; i++) {
		uint64_t before = clock_now(), tsc = __rdtsc(), error = (clock_now() - before) / 2;

		if (error < best.error)
			best = (struct clock_reading){ tsc, before + error, error };
	}
	return best;
}

uint64_t clock_tsc_at(const struct clock_reading *first, const struct clock_reading *last,
		      uint64_t time)
{
	double rate = (double)(last->tsc - first->tsc) / (double)(last->time - first->time);

	return last->tsc + (int64_t)(rate * (double)(int64_t)(time - last->time));
}
