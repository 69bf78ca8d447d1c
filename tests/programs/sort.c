// SPDX-License-Identifier: GPL-2.0
/*
 * An ordinary program: position-independent, dynamic, and called back by libc.
 * libc's path depends on the CPU, so compare only within one boot, under "setarch -R".
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

int main(void)
{
	const char *words[] = { "store", "branch", "trace", "debug", "ring", "index" };
	size_t count = sizeof(words) / sizeof(words[0]);

	qsort(words, count, sizeof(words[0]), compare_words);
	for (size_t i = 0; i < count; i++)
		puts(words[i]);
	return 0;
}
