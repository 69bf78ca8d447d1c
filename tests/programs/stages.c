// SPDX-License-Identifier: GPL-2.0
/* Runs three stages. Before each it prints a line and waits for a byte, so a test sets its pace. */
#include "bare.h"

#define STAGES	 3
#define BRANCHES 8000

int run(int argc, char **argv)
{
	unsigned long branches = number_argument(argc, argv, 1, BRANCHES);
	char byte;

	for (int stage = 0; stage < STAGES; stage++) {
		sys(__NR_write, 1, (long)"waiting\n", 8, 0);
		if (sys(__NR_read, 0, (long)&byte, 1, 0) != 1)
			return 1;
		wander(branches, stage);
	}
	return 0;
}
