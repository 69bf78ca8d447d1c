// SPDX-License-Identifier: GPL-2.0
/* Dies of SIGSEGV. Its last branch is a call through a null pointer. */
#include "bare.h"

static void (*volatile unset)(void);

int run(int argc, char **argv)
{
	wander(number_argument(argc, argv, 1, 100), 1);
	unset();
	return 0;
}
