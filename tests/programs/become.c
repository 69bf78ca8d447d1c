// SPDX-License-Identifier: GPL-2.0
/* become PROGRAM...: takes some branches, and executes another program at the same addresses. */
#include "bare.h"

int run(int argc, char **argv)
{
	wander(200, argc);
	return sys(__NR_execve, (long)argv[1], (long)&argv[1], 0, 0);
}
