// SPDX-License-Identifier: GPL-2.0
/* A loop runs past an array, and the stack protector notices at the return. Exit status: 134 */
#include <ctype.h>
#include <stdio.h>

static void shout(const char *text)
{
	char loud[16] = "";

	for (int i = 0; text[i]; i++) {
		if (text[i] == ' ')
			loud[i] = '_';
		else
			loud[i] = toupper(text[i]); /* at fault */
	}
	puts(loud);
}

int main(int argc, char **argv)
{
	shout(argc > 1 ? argv[1] : "a text that is far too lengthy");
	return 0;
}
