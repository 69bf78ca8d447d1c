// SPDX-License-Identifier: GPL-2.0
/* Never sleeps and never ends, but takes only one branch for each megabyte that it reads. */
#include "bare.h"

static char megabyte[1 << 20];

int run(int argc, char **argv)
{
	wander(number_argument(argc, argv, 1, 100), 1);
	for (;;) {
		unsigned long count = sizeof(megabyte);
		const char *from = megabyte;

		__asm__ volatile("rep lodsb" : "+S"(from), "+c"(count) : : "rax", "memory");
	}
}
