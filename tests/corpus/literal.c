// SPDX-License-Identifier: GPL-2.0
/* A library is given a constant to write in. Exit status: 139 */
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
	char *path = argc > 1 ? argv[1] : "/bin:/usr/bin";
	char *first = strtok(path, ":"); /* at fault */

	puts(first);
	return 0;
}
