// SPDX-License-Identifier: GPL-2.0
/* A table is sized in bytes and filled in words, and a later malloc() notices. Exit status: 134 */
#include <stdio.h>
#include <stdlib.h>

long *table;

int main(int argc, char **argv)
{
	size_t count = 23 + argc;

	table = malloc(count);
	for (size_t i = 0; i < count; i++)
		table[i] = -1 - i * i; /* at fault */
	printf("%s: %p\n", argv[0], malloc(4096));
	return 0;
}
