// SPDX-License-Identifier: GPL-2.0
/* loops [BRANCHES]: takes about that many branches, and makes no system call but exit. */
#include "bare.h"

int run(int argc, char **argv)
{
	wander(number_argument(argc, argv, 1, 10000), 1);
	return 0;
}
