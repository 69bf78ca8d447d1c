// SPDX-License-Identifier: GPL-2.0
/* calls [DEPTH]: recursion, indirect calls and a switch table. */
#include "bare.h"

static volatile unsigned long sink;

/* NOLINTNEXTLINE(misc-no-recursion) */
static noinline unsigned long fibonacci(unsigned long n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static noinline unsigned long twice(unsigned long n)
{
	return 2 * n;
}

static noinline unsigned long dispatch(unsigned long n)
{
	switch (n % 7) {
	case 0:
		return sink + 3;
	case 1:
		return sink * 5;
	case 2:
		return twice(sink);
	case 3:
		return sink ^ n;
	case 4:
		return sink >> 1;
	case 5:
		return sink - n;
	default:
		return n;
	}
}

int run(int argc, char **argv)
{
	static unsigned long (*const volatile functions[])(unsigned long) = { fibonacci, twice,
									      dispatch };
	unsigned long depth = number_argument(argc, argv, 1, 14);

	for (unsigned long n = 0; n <= depth; n++)
		for (unsigned int i = 0; i < sizeof(functions) / sizeof(functions[0]); i++)
			sink = functions[i](n);
	return 0;
}
