// SPDX-License-Identifier: GPL-2.0
/* Prints the virtual CPU's statistics so far, from inside the guest. */
#include "stats.h"

int main(int argc, char **argv)
{
	if (argc > 1) {
		fprintf(stderr, "dstrace-vm-stats: unexpected argument '%s'; it takes none.\n",
			argv[1]);
		return 2;
	}
	if (stats_ask(STAT_VIOLATIONS) == STATS_UNKNOWN) {
		fputs("dstrace-vm-stats: this is not the virtual CPU; run me under dstrace-vm.\n",
		      stderr);
		return 1;
	}
	stats_print(stdout, stats_ask);
	if (fflush(stdout)) {
		perror("dstrace-vm-stats: cannot write");
		return 1;
	}
	return 0;
}
