// SPDX-License-Identifier: GPL-2.0
/* Changes the protection of a page again and again, at uneven intervals. */
#include <linux/mman.h>

#include "bare.h"

#define ROUNDS 2500
#define PAGE   4096

static char page[PAGE] __attribute__((aligned(PAGE)));

int run(int argc __attribute__((unused)), char **argv __attribute__((unused)))
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		if (sys(__NR_mprotect, (long)page, PAGE, PROT_READ | (round % 2 ? PROT_WRITE : 0),
			0))
			return 1;
		wander(round % 32, round);
	}
	return 0;
}
