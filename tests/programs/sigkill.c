// SPDX-License-Identifier: GPL-2.0
/* sigkill [BRANCHES]: takes about that many branches, then kills itself with SIGKILL. */
#include <asm/signal.h>

#include "bare.h"

int run(int argc, char **argv)
{
	wander(number_argument(argc, argv, 1, 100), 1);
	sys(__NR_kill, sys(__NR_getpid, 0, 0, 0, 0), SIGKILL, 0, 0);
	return 1;
}
