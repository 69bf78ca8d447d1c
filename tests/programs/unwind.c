// SPDX-License-Identifier: GPL-2.0
/* Recurses deeper than PT's stack of 64 calls, and comes back by returning, then by longjmp. */
#include "bare.h"

#define DEPTH 150

static void *landing[5];
static volatile unsigned long depth;

/* NOLINTNEXTLINE(misc-no-recursion) */
static noinline void descend(unsigned long levels, int jump)
{
	if (levels)
		descend(levels - 1, jump);
	else if (jump)
		__builtin_longjmp(landing, 1);
	depth++;
}

static noinline void dive(unsigned long levels, int jump)
{
	if (!__builtin_setjmp(landing))
		descend(levels, jump);
}

int run(int argc, char **argv)
{
	unsigned long levels = number_argument(argc, argv, 1, DEPTH);

	dive(levels, 0);
	dive(levels, 1);
	dive(3, 1);
	dive(3, 0);
	return 0;
}
