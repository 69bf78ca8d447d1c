// SPDX-License-Identifier: GPL-2.0
/* Reads each source file once, and keeps its lines for --source. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/array.h"
#include "common/cli.h"
#include "source_files.h"

#define LARGEST_FILE (32 << 20)

struct source_file {
	char *path;
	char **lines;
	size_t count;
	size_t room;
};

static int compare_paths(const void *left, const void *right)
{
	return strcmp(((const struct source_file *)left)->path,
		      ((const struct source_file *)right)->path);
}

/*
 * Returns NULL, or why it cannot read the file. Debug information can name any path, such as a
 * device's.
 */
static const char *read_lines(struct source_file *file)
{
	struct stat status;
	char *line = NULL;
	size_t size = 0;
	FILE *stream;

	if (stat(file->path, &status))
		return strerror(errno);
	if (!S_ISREG(status.st_mode) || !status.st_size || status.st_size > LARGEST_FILE)
		return "it is no plain file of 1 byte to 32 MiB";
	stream = fopen(file->path, "re");
	if (!stream)
		return strerror(errno);
	while (getline(&line, &size, stream) > 0) {
		char **lines = array_grow(file->lines, &file->room, file->count, sizeof(*lines));

		if (!lines)
			break;
		file->lines = lines;
		line[strcspn(line, "\r\n")] = '\0';
		for (char *tab = line; (tab = strchr(tab, '\t'));)
			*tab = ' ';
		lines[file->count++] = strdup(line + strspn(line, " "));
	}
	free(line);
	(void)fclose(stream);
	return NULL;
}

static void free_file(void *node)
{
	struct source_file *file = node;

	if (!file)
		return;
	while (file->count)
		free(file->lines[--file->count]);
	free(file->lines);
	free(file->path);
	free(file);
}

static struct source_file *find_file(void **files, char *path)
{
	struct source_file *const *found =
		tfind(&(struct source_file){ .path = path }, files, compare_paths);
	struct source_file *file;
	const char *problem;

	if (found)
		return *found;
	file = calloc(1, sizeof(*file));
	if (file)
		file->path = strdup(path);
	if (!file || !file->path || !tsearch(file, files, compare_paths)) {
		free_file(file);
		return NULL;
	}
	problem = read_lines(file);
	/* Libraries built elsewhere have hundreds of relative paths, so those get no warning. */
	if (problem && *path == '/')
		cli_message("cannot read %s: %s. Its lines are shown as numbers.", path, problem);
	return file;
}

const char *source_files_line(void **files, const struct dstrace_location *location)
{
	bool relative =
		*location->file != '/' && location->directory && *location->directory == '/';
	const struct source_file *file;
	char path[PATH_MAX];

	(void)snprintf(path, sizeof(path), "%s%s%s", relative ? location->directory : "",
		       relative ? "/" : "", location->file);
	file = find_file(files, path);
	return file && location->line <= file->count ? file->lines[location->line - 1] : NULL;
}

void source_files_free(void *files)
{
	tdestroy(files, free_file);
}
