// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/search.h"
#include "symbols/perf_map.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define PERHAPS		"perhaps "
#define BLANKS		" \t\r\n"

static bool take_hex(const char **text, uint64_t *value)
{
	const char *start = *text + strspn(*text, BLANKS);
	char *end;

	errno = 0;
	*value = strtoull(start, &end, 16);
	*text = end + strspn(end, BLANKS);
	return isxdigit((unsigned char)*start) && !errno && *text != end;
}

static int add_line(struct functions *functions, const char *line)
{
	struct function function = { .sized = true };
	uint64_t size;
	size_t length;

	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	if (!line[strspn(line, BLANKS)])
		return 0;
	if (!take_hex(&line, &function.start) || !take_hex(&line, &size) || !*line ||
	    __builtin_add_overflow(function.start, size, &function.end))
		return -EBADMSG;
	for (length = strlen(line); strchr(BLANKS, line[length - 1]);)
		length--;
	function.name = line;
	function.line = functions->list.count;
	return !size || functions_add(functions, function, length) ? 0 : -ENOMEM;
}

static int compare_lines(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return compare_keys(a, b) ?: (a->line > b->line) - (a->line < b->line);
}

static bool mark_doubtful(struct functions *functions, struct function *function)
{
	size_t size = strlen(PERHAPS) + strlen(function->name) + 1;
	char *name = arena_alloc(&functions->names, size);

	if (name) {
		(void)snprintf(name, size, PERHAPS "%s", function->name);
		function->name = name;
	}
	return name;
}

/* A map has no times, so where two functions have shared an address, either may have run. */
static bool mark_overlaps(struct functions *functions)
{
	struct function *list = functions->list.at;
	size_t count = functions->list.count, other = 0;
	struct function farthest = { .name = "" }; /* of those so far, the last to end */
	uint64_t second_end = 0;		   /* the same among those with another name */

	for (size_t i = 0; i < count; i++) {
		bool same = !strcmp(list[i].name, farthest.name);
		bool overlaps = list[i].start < (same ? second_end : farthest.end);

		while (other < count && (other <= i || !strcmp(list[other].name, list[i].name)))
			other++;
		overlaps |= other < count && list[other].start < list[i].end;
		if (!same)
			second_end = MAX(second_end, MIN(list[i].end, farthest.end));
		if (list[i].end > farthest.end)
			farthest = list[i];
		if (overlaps && !mark_doubtful(functions, &list[i]))
			return false;
	}
	return true;
}

/* Code is compiled again into the same place. Of equal starts, a search finds the last. */
static int add_lines(struct functions *functions, FILE *file, const char *path,
		     struct dstrace_error *error)
{
	size_t room = 0, number = 0, first_bad = 0;
	char *line = NULL;
	int err = 0;

	while (err != -ENOMEM && getline(&line, &room, file) > 0) {
		number++;
		/* A carriage return alone ends a line too. */
		for (char *rest = line; rest && err != -ENOMEM;) {
			err = add_line(functions, strsep(&rest, "\r"));
			if (err && !first_bad)
				first_bad = number;
		}
	}
	free(line);
	array_sort(&functions->list, compare_lines);
	if (err == -ENOMEM || !mark_overlaps(functions))
		return dstrace_no_memory(error);
	if (first_bad)
		return dstrace_fail(
			error, -EBADMSG,
			"line %zu of %s is not 'START SIZE NAME', with hexadecimal numbers. Such lines are ignored.",
			first_bad, path);
	return 0;
}

int functions_add_perf_map(struct functions *functions, const char *text, size_t size,
			   const char *path, struct dstrace_error *error)
{
	FILE *file = size ? fmemopen((void *)text, size, "r") : NULL;
	int err;

	if (!file)
		return size ? dstrace_no_memory(error) : 0;
	err = add_lines(functions, file, path, error);
	(void)fclose(file);
	return err;
}
