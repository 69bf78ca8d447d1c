// SPDX-License-Identifier: GPL-2.0
/*
 * meltdown [INTERRUPTS]
 *
 * Asks the virtual CPU what Meltdown could read in the BTS buffer: after each of some system calls,
 * and then after each of so many interrupts of BTS, which are NMIs and so return by a path of their
 * own. Prints the most kernel branches that it saw, and the most that were not on the way out.
 */
#include <cpuid.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "../../tools/vm/stats-leaf.h"

#define SYSTEM_CALLS 20

static unsigned int most_branches, most_work;

static unsigned int ask(unsigned int subleaf)
{
	unsigned int answer, ebx, ecx, edx;

	__cpuid_count(STATS_CPUID_LEAF, subleaf, answer, ebx, ecx, edx);
	return answer;
}

static void look(void)
{
	unsigned int branches = ask(STATS_EXPOSED), work = ask(STATS_EXPOSED_WORK);

	most_branches = branches > most_branches ? branches : most_branches;
	most_work = work > most_work ? work : most_work;
}

/* The branches of this loop fill the buffer, so the interrupt comes in user mode. */
static void run_until_an_interrupt(void)
{
	unsigned int before = ask(STAT_BTS_PMIS);

	while (ask(STAT_BTS_PMIS) == before)
		;
}

int main(int argc, char **argv)
{
	struct stat status;

	for (int i = 0; i < SYSTEM_CALLS; i++) {
		stat("/proc/self/root/proc/self/maps", &status);
		look();
	}
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
		run_until_an_interrupt();
		look();
	}
	printf("readable %u work %u\n", most_branches, most_work);
	return 0;
}
