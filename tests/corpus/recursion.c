// SPDX-License-Identifier: GPL-2.0
/* An odd number steps over the base case. Exit status: 139 */
#include <stdio.h>

static void count_down(int number)
{
	char text[4096];

	if (number == 0)
		return;
	count_down(number - 2); /* at fault */
	snprintf(text, sizeof(text), "%d", number);
	puts(text);
}

int main(int argc, char **argv)
{
	count_down(argc + 6);
	return puts(argv[0]) < 0;
}
