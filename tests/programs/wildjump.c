// SPDX-License-Identifier: GPL-2.0
/* Dies of SIGSEGV. Its last branch is a call to a user address where nothing is mapped. */
#include "bare.h"

#ifdef __x86_64__
#define NOWHERE 0xdead0000
#else
#define NOWHERE 0xbad0000 /* the other is the kernel's, if that is 32-bit */
#endif

static void (*volatile smashed)(void) = (void (*)(void))NOWHERE;

int run(int argc, char **argv)
{
	wander(number_argument(argc, argv, 1, 100), 1);
	smashed();
	return 0;
}
