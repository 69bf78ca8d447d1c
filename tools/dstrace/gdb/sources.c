// SPDX-License-Identifier: GPL-2.0
/*
 * GDB rewrites the folder of a compilation apart from the names in it. So a rule has to cover a
 * whole tree, such as /home, and every kept file of that tree is written out.
 */
#include <stdlib.h>
#include <string.h>

#include "history/folder.h"
#include "link.h"
#include "sources.h"

typedef LIST(char *) trees_t;

static size_t tree_length(const char *path)
{
	return 1 + strcspn(path + 1, "/");
}

static bool is_in(const trees_t *trees, const char *path)
{
	for_each_in(tree, trees) {
		if (strlen(*tree) == tree_length(path) && !strncmp(*tree, path, strlen(*tree)))
			return true;
	}
	return false;
}

static void find_change(void *context, const char *path, const char *text, size_t size)
{
	trees_t *trees = context;

	/* A line break would end GDB's command. */
	if (*path == '/' && !strchr(path, '\n') && !is_in(trees, path) &&
	    !file_holds(path, text, size))
		list_add(trees, must(strndup(path, tree_length(path))));
}

static void write_out(void *context, const char *path, const char *text, size_t size)
{
	char *name;

	if (*path != '/' || !is_in(context, path))
		return;
	name = must_print("source%s", path);
	free(folder_write(name, text, size));
	free(name);
}

static void visit(const struct modules *modules,
		  void (*report)(void *, const char *, const char *, size_t), trees_t *trees)
{
	for_each_in(module, &modules->all)
		dstrace_space_kept_sources(modules->program->trace, (*module)->space,
					   (*module)->mapped_at, report, trees);
}

void sources_restore(const struct modules *modules, FILE *out)
{
	trees_t trees = { 0 };

	visit(modules, find_change, &trees);
	if (trees.count)
		visit(modules, write_out, &trees);
	for_each_in(tree, &trees) {
		char *copy = must_print("%s/source%s", folder_path(), *tree);

		link_put_hex(out, *tree, strlen(*tree));
		(void)putc(',', out);
		link_put_hex(out, copy, strlen(copy));
		(void)putc(',', out);
		free(copy);
		free(*tree);
	}
	free((void *)trees.at);
}
