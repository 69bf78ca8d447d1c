// SPDX-License-Identifier: GPL-2.0
/* Finds the lines in each source file once, for --source. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "print/labels.h"
#include "source_files.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct source_file {
	const struct dstrace_source *source;
	size_t *starts; /* of its lines */
	size_t count;
	size_t room;
};

static int compare_sources(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct source_file *)left)->source;
	uintptr_t b = (uintptr_t)((const struct source_file *)right)->source;

	return (a > b) - (a < b);
}

static void find_lines(struct source_file *file)
{
	const struct dstrace_source *source = file->source;
	size_t at = strlen(BYTE_ORDER_MARK);

	if (source->text_size < at || memcmp(source->text, BYTE_ORDER_MARK, at) != 0)
		at = 0;
	while (at < source->text_size) {
		size_t *starts =
			array_grow(file->starts, &file->room, file->count, sizeof(*starts));
		const char *end = memchr(source->text + at, '\n', source->text_size - at);

		if (!starts)
			return;
		file->starts = starts;
		starts[file->count++] = at;
		at = end ? (size_t)(end + 1 - source->text) : source->text_size;
	}
}

static void free_file(void *node)
{
	free(((struct source_file *)node)->starts);
	free(node);
}

static const struct source_file *find_file(void **files, const struct dstrace_source *source)
{
	struct source_file *const *found =
		tfind(&(struct source_file){ .source = source }, files, compare_sources);
	struct source_file *file = found ? NULL : calloc(1, sizeof(*file));

	if (!file)
		return found ? *found : NULL;
	file->source = source;
	find_lines(file);
	if (tsearch(file, files, compare_sources))
		return file;
	free_file(file);
	return NULL;
}

static void copy_line(char *to, size_t room, const struct source_file *file, size_t index)
{
	const char *from = file->source->text + file->starts[index];
	const char *end = file->source->text + file->source->text_size;

	while (from < end && (*from == ' ' || *from == '\t'))
		from++;
	for (; from < end && --room && *from != '\r' && *from != '\n'; from++)
		*to++ = *from == '\t' ? ' ' : *from;
	*to = '\0';
}

static const char *find_line(void **files, const struct dstrace_source *source, unsigned int number)
{
	static char line[2 * LABEL_NAME_MAX];
	const struct source_file *file = source ? find_file(files, source) : NULL;
	char *to = line;

	if (source && source->state == DSTRACE_SOURCE_CHANGED)
		return "(the file has changed)";
	if (!file || !number || number > file->count)
		return NULL;
	if (source->state == DSTRACE_SOURCE_DOUBTFUL)
		to = stpcpy(to, "(perhaps changed) ");
	copy_line(to, line + sizeof(line) - to, file, number - 1);
	return line;
}

const char *source_files_line(void **files, struct dstrace_symbols *symbols,
			      const struct dstrace_location *location)
{
	return find_line(files, dstrace_symbols_source(symbols, location), location->line);
}

const char *source_files_call(void **files, struct dstrace_symbols *symbols,
			      const struct dstrace_location *location,
			      const struct dstrace_inlined *call)
{
	return find_line(files, dstrace_symbols_call_source(symbols, location, call),
			 call->call_line);
}

void source_files_free(void *files)
{
	tdestroy(files, free_file);
}
