// SPDX-License-Identifier: GPL-2.0
/* The mean of no numbers. Exit status: 136 */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	int sum = 0, mean;

	for (int i = 1; i < argc; i++)
		sum += atoi(argv[i]);
	mean = sum / (argc - 1); /* at fault */
	printf("%d\n", mean);
	return 0;
}
