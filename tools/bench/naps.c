// SPDX-License-Identifier: GPL-2.0
/* naps COUNT: sleeps briefly that often, and prints how often it has left a CPU. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	struct rusage usage;

	if (count <= 0)
		errx(2, "usage: naps COUNT");
	while (count--)
		usleep(200);
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_nvcsw + usage.ru_nivcsw);
	return 0;
}
