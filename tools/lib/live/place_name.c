// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * No name of C++ or Rust ends in a colon or a hash sign with digits: a lambda's number is in
 * braces. Only the last such count is taken off, so a path that does end so is followed by a count.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "live/place_name.h"

/* Cuts off @mark and the digits that end @text, and returns those; or NULL. */
static const char *cut_number(char *text, char mark)
{
	char *last = strrchr(text, mark);

	if (!last || !last[1] || last[1 + strspn(last + 1, "0123456789")])
		return NULL;
	*last = '\0';
	return last + 1;
}

/* 0 if it is larger than @most. */
static uint64_t read_number(const char *digits, uint64_t most)
{
	uint64_t number = strtoull(digits, NULL, 10);

	return number <= most ? number : 0;
}

/* As in "f#", "f#-1" and "f#1e3". */
static bool ends_in_bad_count(const char *name)
{
	const char *hash = strrchr(name, '#');

	return hash && !strpbrk(hash, "}/");
}

int place_name_parse(struct place_name *place, const char *text, struct dstrace_error *error)
{
	const char *count, *line;
	char *at;

	if (snprintf(place->name, sizeof(place->name), "%s", text) >= (int)sizeof(place->name))
		return dstrace_fail(error, -EINVAL, "the name of a start or a stop is too long");
	count = cut_number(place->name, '#');
	line = cut_number(place->name, ':');
	at = line ? NULL : strchr(place->name, '@');
	if (at) {
		*at = '\0';
		line = cut_number(place->name, ':');
	}
	place->object = at ? at + 1 : NULL;
	place->count = count ? read_number(count, INT64_MAX) : 0;
	place->line = line ? read_number(line, INT_MAX) : 0;

	if ((count && !place->count) || (!line && ends_in_bad_count(place->name)))
		return dstrace_fail(error, -EINVAL,
				    "%s has a bad count; it is a whole number from 1, as in "
				    "parse#1000",
				    text);
	if (line && !place->line)
		return dstrace_fail(error, -EINVAL, "%s has a bad line; lines count from 1", text);
	if (!place->name[0] || (at && !at[1]))
		return dstrace_fail(error, -EINVAL,
				    "'%s' lacks a name; write FUNCTION, FUNCTION@FILE or FILE:LINE",
				    text);
	return 0;
}

bool parse_addresses(const char *text, struct dstrace_ioc_range *range)
{
	char *dash, *rest;
	uint64_t start = strtoull(text, &dash, 16), end;

	if (dash == text || *dash != '-')
		return false;
	end = strtoull(dash + 1, &rest, 16);
	range->start = start;
	range->size = end > start ? end - start : 0;
	return rest != dash + 1 && !*rest;
}

bool stop_is_range(const struct dstrace_recorder_options *options, size_t index)
{
	struct place_name place;

	return !options->start && !place_name_parse(&place, options->stops[index], NULL) &&
	       !place.count && !place.line;
}

size_t count_range_stops(const struct dstrace_recorder_options *options)
{
	size_t count = 0;

	for (size_t i = 0; i < options->stop_count; i++)
		count += stop_is_range(options, i);
	return count;
}
