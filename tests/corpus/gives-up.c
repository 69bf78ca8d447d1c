// SPDX-License-Identifier: GPL-2.0
/* A test is the wrong way round, and the program exits with no word of why. Exit status: 3 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void require(const char *path)
{
	if (!access(path, R_OK)) /* at fault */
		exit(3);
}

static void say_goodbye(void)
{
	for (int i = 0; i < 3; i++)
		puts("goodbye");
}

int main(void)
{
	atexit(say_goodbye);
	require("/");
	return 0;
}
