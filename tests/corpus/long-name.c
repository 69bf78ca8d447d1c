// SPDX-License-Identifier: GPL-2.0
/* Fortification catches this overflow; unoptimised, the stack protector does. Exit status: 134 */
#include <stdio.h>
#include <string.h>

static void greet(const char *name)
{
	char copy[8];

	strcpy(copy, name); /* at fault */
	printf("Hello, %s\n", copy);
}

int main(int argc, char **argv)
{
	greet(argc > 1 ? argv[1] : "Bartholomew the Second");
	return 0;
}
