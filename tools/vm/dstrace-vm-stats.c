// SPDX-License-Identifier: GPL-2.0
/* Prints the virtual CPU's statistics so far, from inside the guest. */
#include <cpuid.h>
#include <stdlib.h>

#include "stats.h"

static uint64_t ask_cpu(enum statistic which)
{
	uint32_t eax, ebx, ecx, edx;

	__cpuid_count(STATS_CPUID_LEAF, which, eax, ebx, ecx, edx);
	if (ebx != STATS_CPUID_LEAF) {
		fputs("dstrace-vm-stats: this is not the virtual CPU; run me under dstrace-vm.\n",
		      stderr);
		exit(1);
	}
	return (uint64_t)edx << 32 | eax;
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		fprintf(stderr, "dstrace-vm-stats: unexpected argument '%s'; it takes none.\n",
			argv[1]);
		return 2;
	}
	stats_print(stdout, ask_cpu);
	if (fflush(stdout)) {
		perror("dstrace-vm-stats: cannot write");
		return 1;
	}
	return 0;
}
