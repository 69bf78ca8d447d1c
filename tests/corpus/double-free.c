// SPDX-License-Identifier: GPL-2.0
/* An error path frees what its caller frees too. Exit status: 134 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int parse(char *line)
{
	if (!strchr(line, '=')) {
		free(line); /* at fault */
		return -1;
	}
	return 0;
}

int main(int argc, char **argv)
{
	char *line = strdup(argc > 1 ? argv[1] : "colour");

	if (parse(line))
		puts("bad setting");
	free(line);
	return 0;
}
