// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/search.h"
#include "symbols/perf_map.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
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
	if (err == -ENOMEM)
		return dstrace_no_memory(error);
	if (first_bad)
		return dstrace_fail(
			error, -EBADMSG,
			"line %zu of %s is not 'START SIZE NAME', with hexadecimal numbers. Such lines are ignored.",
			first_bad, path);
	return 0;
}

int functions_add_perf_map(struct functions *functions, pid_t pid, struct dstrace_error *error)
{
	struct stat status;
	char path[32];
	FILE *file;
	int fd, err;

	(void)snprintf(path, sizeof(path), "/tmp/perf-%d.map", pid);
	/* Anyone can put a pipe or a link there. */
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	if (fd < 0 && errno == ENOENT)
		return 0;
	if (fd < 0)
		return dstrace_fail(error, -errno, "cannot read %s: %s. Its names are not shown.",
				    path, errno == ELOOP ? "it is a link" : strerror(errno));
	if (fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    (status.st_uid && geteuid() && status.st_uid != geteuid())) {
		close(fd);
		return dstrace_fail(
			error, -EPERM,
			"%s is not a plain file of yours or of root's. Its names are not shown.",
			path);
	}
	file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return dstrace_no_memory(error);
	}
	err = add_lines(functions, file, path, error);
	(void)fclose(file);
	return err;
}
