// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dwarf.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/table.h"
#include "store/source_list.h"

/* Of one program's sources. Those beyond it get only their digest. */
#define MOST_TEXT (256 << 20)

struct lister {
	FILE *out;
	int root;
	const struct stat *program;
	struct table seen; /* by a hash of the path */
	uint64_t text_bytes;
};

void source_path(char path[PATH_MAX], const char *directory, const char *name)
{
	bool relative = *name != '/' && directory && *directory == '/';

	(void)snprintf(path, PATH_MAX, "%s%s%s", relative ? directory : "", relative ? "/" : "",
		       name);
}

int source_read(int root, const char *path, struct stat *status, char **text)
{
	struct part part;
	int err = part_open(&part, root, path, status);

	*text = NULL;
	if (err)
		return err;
	if (part.size && part.size <= LARGEST_SOURCE) {
		*text = malloc(part.size);
		err = *text ? part_read(&part, 0, *text, part.size) : -ENOMEM;
	} else {
		err = -ENOEXEC;
	}
	part_close(&part);
	if (err) {
		free(*text);
		*text = NULL;
	}
	return err;
}

bool source_is_newer(const struct stat *status, const struct timespec *time)
{
	return time_is_later(&status->st_ctim, time);
}

void source_list_put(FILE *out, const struct listed_source *source)
{
	(void)fwrite(&source->header, sizeof(source->header), 1, out);
	(void)fwrite(source->path, 1, source->header.path_size, out);
	(void)fwrite(source->text, 1, source->header.text_size, out);
}

/* Root records others' programs, which can name any file. In a container root is another too. */
static bool may_list(const struct lister *lister, int root, const struct stat *source)
{
	uid_t owner = lister->program->st_uid;

	return (source->st_mode & S_IROTH) ||
	       (root == lister->root && (owner == source->st_uid || owner == geteuid()));
}

static void list_file(struct lister *lister, int root, const char *path)
{
	struct listed_source source = { .header.path_size = strlen(path) + 1, .path = path };
	struct digest name = digest_of(path, strlen(path));
	struct stat status;
	uint64_t key;
	char *text;

	memcpy(&key, name.bytes, sizeof(key));
	if (*path != '/' || table_get(&lister->seen, key) ||
	    !table_put(&lister->seen, key, lister) || source_read(root, path, &status, &text))
		return;
	if (!may_list(lister, root, &status)) {
		free(text);
		return;
	}
	lister->text_bytes += status.st_size;
	source.header.digest = digest_of(text, status.st_size);
	source.header.text_size = lister->text_bytes <= MOST_TEXT ? status.st_size : 0;
	source.header.is_newer = source_is_newer(&status, &lister->program->st_mtim);
	source.text = text;
	source_list_put(lister->out, &source);
	free(text);
}

static bool exists(int root, const char *path)
{
	int located = locate_in_root(root, path);

	if (located >= 0)
		close(located);
	return located >= 0;
}

static void list_unit(struct lister *lister, Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	const char *name = dwarf_diename(unit); /* the skeleton of a split unit has none */
	char path[PATH_MAX];
	Dwarf_Files *files;
	size_t count;
	int root = lister->root;

	/* Reading a line table is slow, and most libraries were built on another machine. */
	source_path(path, directory, name ?: ".");
	if (*path != '/')
		return;
	/* A program that runs in a container was often built outside. */
	if (!exists(root, path))
		root = OUR_ROOT;
	if (!exists(root, path) || dwarf_getsrcfiles(unit, &files, &count))
		return;
	for (size_t i = 0; i < count; i++) {
		source_path(path, directory, dwarf_filesrc(files, i, NULL, NULL) ?: "");
		list_file(lister, root, path);
	}
}

void source_list_write(FILE *out, Dwarf *dwarf, int root, const struct stat *program)
{
	struct lister lister = { .out = out, .root = root, .program = program };
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		if (die.addr)
			list_unit(&lister, &die);
	}
	free(lister.seen.slots);
}

bool source_list_next(const struct mapped_part *list, size_t *at, struct listed_source *source)
{
	struct source_header *header = &source->header;
	size_t left = list->size - *at;

	if (left < sizeof(*header))
		return false;
	memcpy(header, list->bytes + *at, sizeof(*header));
	source->path = list->bytes + *at + sizeof(*header);
	if (!header->path_size ||
	    (uint64_t)header->path_size + header->text_size > left - sizeof(*header) ||
	    source->path[header->path_size - 1])
		return false;
	source->text = source->path + header->path_size;
	*at += sizeof(*header) + header->path_size + header->text_size;
	return true;
}
