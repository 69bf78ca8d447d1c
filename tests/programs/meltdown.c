// SPDX-License-Identifier: GPL-2.0
/*
 * Makes system calls on the virtual CPU, and prints the most kernel branches that Meltdown
 * could have read in the BTS buffer after any of them.
 */
#include <cpuid.h>
#include <stdio.h>
#include <sys/stat.h>

#include "../../tools/vm/stats-leaf.h"

int main(void)
{
	unsigned int exposed, most = 0, ebx, ecx, edx;
	struct stat status;

	for (int i = 0; i < 20; i++) {
		stat("/proc/self/root/proc/self/maps", &status);
		__cpuid_count(STATS_CPUID_LEAF, STATS_EXPOSED, exposed, ebx, ecx, edx);
		most = exposed > most ? exposed : most;
	}
	printf("%u\n", most);
	return 0;
}
