// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dwarf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "base/search.h"
#include "diff/build.h"
#include "diff/texts.h"
#include "symbols/sources.h"

/* More are a sign of damage, and would each take memory. */
#define MOST_LINES (1 << 24)

struct unit {
	Dwarf_Die *die;
	struct build *build;
	const char *directory;
	const char *producer;
	bool lists_calls;
	bool no_memory;
	const char *last_name;
	struct build_source *last_source;
};

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static struct build_source *find_source(struct unit *unit, const char *name)
{
	struct build *build = unit->build;
	struct build_source *source;
	char path[PATH_MAX];
	uint64_t key;

	if (name == unit->last_name)
		return unit->last_source;
	(void)snprintf(path, sizeof(path), "%s/%s", *name == '/' ? "" : unit->directory,
		       name + (*name == '/'));
	key = hash_string(path);
	source = table_get(&build->by_path, key);
	if (!source) {
		source = arena_alloc(&build->arena, sizeof(*source));
		if (!source || !array_add(&build->sources, source) ||
		    !table_put(&build->by_path, key, source))
			return NULL;
		source->name = name;
		source->producer = unit->producer;
		source->path = arena_string(&build->arena, path, sizeof(path));
		if (!source->path)
			return NULL;
	}
	unit->last_name = name;
	return unit->last_source = source;
}

static int add_heading(Dwarf_Die *die, void *context)
{
	const char *name = string_of(die, DW_AT_linkage_name) ?: string_of(die, DW_AT_name);
	struct unit *unit = context;
	const char *file = debug_declaring_file(unit->die, die);
	struct build_source *source;
	int line;

	unit->lists_calls |= dwarf_hasattr(die, DW_AT_call_all_calls) ||
			     dwarf_hasattr(die, DW_AT_GNU_all_call_sites);
	if (!name || !file || dwarf_decl_line(die, &line))
		return DWARF_CB_OK;
	source = find_source(unit, file);
	unit->no_memory =
		!source || !array_add(&source->headings, ((struct heading){ line, name }));
	return unit->no_memory ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* GCC names its options. Clang does not, but lists the calls of optimised functions alone. */
static bool is_unoptimised(const struct unit *unit)
{
	const char *level = " -O0";

	if (strstr(unit->producer, "rustc"))
		return false;
	if (strstr(unit->producer, "clang"))
		return !unit->lists_calls;
	for (const char *at = unit->producer; (at = strstr(at, " -O")); at++)
		level = at;
	return strstr(unit->producer, " -") && level[strlen(" -O")] == '0';
}

static bool is_bare(const struct unit *unit, Dwarf_Addr address, int line)
{
	int owner;

	return dwarf_lineno(dwarf_getsrc_die(unit->die, address), &owner) || owner != line;
}

static bool add_statement(struct unit *unit, Dwarf_Line *row, bool unoptimised)
{
	const char *name = dwarf_linesrc(row, NULL, NULL);
	struct build *build = unit->build;
	struct build_source *source;
	bool begins, ends;
	Dwarf_Addr address;
	int line;

	if (!name || dwarf_linebeginstatement(row, &begins) || dwarf_lineendsequence(row, &ends) ||
	    dwarf_lineaddr(row, &address) || dwarf_lineno(row, &line) || !begins || ends ||
	    line <= 0 || line > MOST_LINES || !functions_find(&build->image.functions, address))
		return true;
	source = find_source(unit, name);
	if (!source)
		return false;
	while (source->lines.count <= (size_t)line) {
		if (!array_add(&source->lines, ((struct source_line){ 0 })))
			return false;
	}
	source->lines.at[line].has_code = true;
	if (!source->address) {
		source->address = address;
		source->name = name;
	}
	return array_add(&build->statements,
			 ((struct statement){ address, build->statements.count, source, line,
					      unoptimised, is_bare(unit, address, line), 0 }));
}

static bool add_unit(struct build *build, Dwarf_Die *die)
{
	Dwarf_Die root = debug_info_entries(build->image.debug, die);
	struct unit unit = { .die = die,
			     .build = build,
			     .directory = string_of(die, DW_AT_comp_dir) ?: "",
			     .producer = string_of(&root, DW_AT_producer) ?: "" };
	Dwarf_Lines *rows;
	bool unoptimised;
	size_t count;

	if (!lines_of_unit(&build->image.lines, die, &rows, &count))
		return true;
	dwarf_getfuncs(&root, add_heading, &unit, 0);
	unoptimised = is_unoptimised(&unit);
	for (size_t i = 0; i < count && !unit.no_memory; i++)
		unit.no_memory = !add_statement(&unit, dwarf_onesrcline(rows, i), unoptimised);
	return !unit.no_memory;
}

static int compare_statements(const void *left, const void *right)
{
	const struct statement *a = left, *b = right;

	return compare_keys(a, b) ?: (a->order > b->order) - (a->order < b->order);
}

/* Functions that begin on one line are in the same order in both builds. */
static int compare_headings(const void *left, const void *right)
{
	const struct heading *a = left, *b = right;

	return compare_keys(a, b) ?: strcmp(a->name, b->name);
}

uint64_t function_stem(const char *name)
{
	uint64_t hash = 0;

	/* Rust writes "::" as "..". */
	for (; *name && (*name != '.' || name[1] == '.'); name += 1 + (*name == '.'))
		hash = hash_more(hash, (unsigned char)*name);
	return hash;
}

bool build_open(struct build *build, const struct object *object, const struct machine *machine)
{
	struct image *image = &build->image;
	Dwarf_Die unit = { 0 };

	build->machine = machine;
	if (image_open(image, object, machine, NULL) == -ENOMEM)
		return false;
	for (size_t i = 0; i < image->functions.list.count; i++) {
		const struct function *function = &image->functions.list.at[i];

		if (!array_add(&build->names, ((struct named_function){
						      function_stem(function->name), function })))
			return false;
	}
	while (image->debug && debug_info_next_unit(image->debug, &unit)) {
		if (!add_unit(build, &unit))
			return false;
	}
	array_sort(&build->names, compare_keys);
	array_sort(&build->statements, compare_statements);
	for (size_t i = 0; i < build->sources.count; i++)
		array_sort(&build->sources.at[i]->headings, compare_headings);
	return true;
}

size_t build_find_statement(const struct build *build, uint64_t address)
{
	const struct statement *before =
		address ? array_floor(&build->statements, address - 1) : NULL;

	return before ? before + 1 - build->statements.at : 0;
}

void build_close(struct build *build)
{
	for (size_t i = 0; i < build->sources.count; i++) {
		free(build->sources.at[i]->lines.at);
		free(build->sources.at[i]->headings.at);
	}
	free(build->statements.at);
	free(build->sources.at);
	free(build->names.at);
	free(build->by_path.slots);
	free(build->routines.slots);
	sources_free(&build->texts);
	image_close(&build->image);
	arena_free(&build->arena);
}
