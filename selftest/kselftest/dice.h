/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded choices. */
#ifndef KSELFTEST_DICE_H
#define KSELFTEST_DICE_H

#include "common.h"

struct dice {
	unsigned short state[3];
};

static inline struct dice new_dice(uint64_t seed)
{
	seed = (seed + 1) * 0x9e3779b97f4a7c15;
	return (struct dice){ { seed >> 16, seed >> 32, seed >> 48 } };
}

static inline unsigned int below(struct dice *dice, unsigned int limit)
{
	return ((uint64_t)nrand48(dice->state) * limit) >> 31;
}

static inline bool one_in(struct dice *dice, unsigned int count)
{
	return !below(dice, count);
}

/* The CPU may be offline. */
static inline void migrate(struct dice *dice, pid_t task)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(below(dice, 2), &cpus);
	CPU_SET(below(dice, 2), &cpus);
	sched_setaffinity(task, sizeof(cpus), &cpus);
}

#endif
