// SPDX-License-Identifier: GPL-2.0
/* A second static function named work, with a cold part of its own. */
#include "tour.h"

static KEEP void work(int round)
{
	if (round % 4 == 0) {
		rare(round + 1);
		sink *= 5;
	}
	point();
	sink -= 2;
}

void (*volatile other_work)(int round) = work;
