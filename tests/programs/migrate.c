// SPDX-License-Identifier: GPL-2.0
/* migrate [HOPS [BRANCHES]]: hops between CPUs 0 and 1, with that many branches to a hop. */
#include "bare.h"

int run(int argc, char **argv)
{
	static const long millisecond[] = { 0, 1000000 };
	unsigned long hops = number_argument(argc, argv, 1, 40);
	unsigned long branches = number_argument(argc, argv, 2, 600);

	for (unsigned long hop = 0; hop < hops; hop++) {
		unsigned long mask = 1UL << hop % 2;

		/* A host may forbid the CPU. To test for that would change the branches. */
		sys(__NR_sched_setaffinity, 0, sizeof(mask), (long)&mask, 0);
		wander(branches / 2, hop);
		if (hop % 3)
			sys(__NR_sched_yield, 0, 0, 0, 0);
		else
			sys(__NR_nanosleep, (long)millisecond, 0, 0, 0);
		wander(branches / 2, ~hop);
	}
	return 0;
}
