// SPDX-License-Identifier: GPL-2.0
/* Forks a child, which executes this program anew with an argument, and waits for it. */
#include "bare.h"

int run(int argc, char **argv)
{
	char *arguments[] = { argv[0], "child", 0 };
	int status = -1;

	wander(1000, argc);
	if (argc > 1)
		return 0;

	if (!sys(__NR_fork, 0, 0, 0, 0)) {
		wander(1000, 3);
		sys(__NR_execve, (long)"/proc/self/exe", (long)arguments, 0, 0);
		return 1;
	}
	sys(__NR_wait4, -1, (long)&status, 0, 0);
	wander(1000, 4);
	return status != 0;
}
