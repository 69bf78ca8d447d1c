// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Sizes as people type them. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <dstrace/files.h>

/* The power of two that a suffix such as k or MiB stands for, or -1. */
static int suffix_shift(const char *suffix)
{
	static const char prefixes[] = "kmgt";
	const char *prefix;

	if (!*suffix || !strcasecmp(suffix, "b"))
		return 0;
	prefix = strchr(prefixes, tolower((unsigned char)*suffix++));
	if (!prefix || (*suffix && strcasecmp(suffix, "b") != 0 && strcasecmp(suffix, "ib") != 0))
		return -1;
	return 10 * (prefix - prefixes + 1);
}

bool dstrace_parse_size(const char *text, uint64_t *size)
{
	uint64_t number;
	char *suffix;
	int shift;

	errno = 0;
	number = strtoull(text, &suffix, 10);
	shift = suffix_shift(suffix);
	if (!isdigit((unsigned char)*text) || errno || !number || shift < 0 ||
	    number > UINT64_MAX >> shift)
		return false;
	*size = number << shift;
	return true;
}
