// SPDX-License-Identifier: GPL-2.0
/* Dies of SIGSEGV. Its last branch is a call to 0xdead0000, where nothing is mapped. */
#include "bare.h"

static void (*volatile smashed)(void) = (void (*)(void))0xdead0000;

int run(int argc, char **argv)
{
	wander(number_argument(argc, argv, 1, 100), 1);
	smashed();
	return 0;
}
