// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/libc.h"
#include "base/sys.h"
#include "cache/maps.h"

#define LINE_ROOM (2 * PATH_MAX)
#define DELETED	  " (deleted)"

bool map_is_deleted(const struct dstrace_log_map *map)
{
	size_t length = strlen(map->path);

	return length > strlen(DELETED) && !strcmp(map->path + length - strlen(DELETED), DELETED);
}

/* The kernel escapes newlines in a path, and nothing else. */
static void copy_path(char *to, const char *from)
{
	const char *end = to + PATH_MAX - sizeof(uint64_t);

	for (; *from && to < end; to++) {
		bool is_newline = !strncmp(from, "\\012", 4);

		*to = is_newline ? '\n' : *from;
		from += is_newline ? 4 : 1;
	}
	memset(to, 0, sizeof(uint64_t));
}

static uint64_t next_field(const char **line, unsigned int radix)
{
	uint64_t number = parse_number(line, radix);

	*line += **line != '\0';
	return number;
}

/* False once the lines have passed @end. */
static bool take_line(const char *line, uint64_t start, uint64_t end,
		      void (*visit)(union map_record *, void *), void *context)
{
	uint64_t first = next_field(&line, 16), last = next_field(&line, 16);
	union map_record record;
	struct dstrace_log_map *map = &record.map;

	if (last <= start || first >= end)
		return first < end;
	map->start = MAX(first, start);
	map->length = MIN(last, end) - map->start;
	map->prot = (line[0] == 'r' ? PROT_READ : 0) | (line[1] == 'w' ? PROT_WRITE : 0) |
		    (line[2] == 'x' ? PROT_EXEC : 0);
	map->flags = line[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	line += strlen("rwxp ");
	map->offset = next_field(&line, 16);
	map->major = next_field(&line, 16);
	map->minor = next_field(&line, 16);
	map->inode = next_field(&line, 10);
	if (map->inode)
		map->offset += map->start - first;
	while (*line == ' ')
		line++;
	copy_path(map->path, line);
	visit(&record, context);
	return last < end;
}

bool maps_visit(uint64_t start, uint64_t end, void (*visit)(union map_record *, void *),
		void *context)
{
	/* That of the process is empty once its first thread has gone. */
	long fd = sys(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC), got = 0;
	char text[LINE_ROOM + 1];
	bool goes_on = true;
	size_t size = 0;

	if (fd < 0)
		return false;
	while (goes_on && (got = sys(read, fd, text + size, LINE_ROOM - size)) > 0) {
		char *line = text, *newline;

		size += got;
		text[size] = '\0';
		for (; goes_on && (newline = strchr(line, '\n')); line = newline + 1) {
			*newline = '\0';
			goes_on = take_line(line, start, end, visit, context);
		}
		size -= line - text;
		memmove(text, line, size);
	}
	sys(close, fd);
	return !goes_on || (!got && !size);
}
