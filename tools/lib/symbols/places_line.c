// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The code of a line is often in several pieces, as that of a "for" is. So, as in a debugger, only
 * its first statement in each scope counts. Each inlined copy and each instance is a scope.
 */
#include <dwarf.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "symbols/inlined.h"
#include "symbols/places_line.h"

struct unit_search {
	const struct lines *lines;
	Dwarf_Die *unit;
	struct line_query *query;
	const char *path; /* of the latest row, and whether that is the file */
	bool matches;
	ARRAY(const void *) scopes;
};

static bool ends_with_path(const char *path, const char *end)
{
	size_t length = strlen(path), wanted = strlen(end);

	return length >= wanted && !strcmp(path + length - wanted, end) &&
	       (length == wanted || path[length - wanted - 1] == '/');
}

static bool is_the_file(Dwarf_Die *unit, const char *path, const char *wanted)
{
	const char *slash = strrchr(wanted, '/'), *directory;
	Dwarf_Attribute attribute;
	struct stat ours, theirs;
	char whole[2 * PATH_MAX];

	if (!path || !ends_with_path(path, slash ? slash + 1 : wanted))
		return false;
	directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	if (*path != '/' && directory) {
		snprintf(whole, sizeof(whole), "%s/%s", directory, path);
		path = whole;
	}
	/* Either path may have links, or "..". */
	return ends_with_path(path, wanted + (strncmp(wanted, "./", 2) ? 0 : 2)) ||
	       (!stat(wanted, &ours) && !stat(path, &theirs) && ours.st_dev == theirs.st_dev &&
		ours.st_ino == theirs.st_ino);
}

static bool begins_statement(struct unit_search *search, Dwarf_Line *row)
{
	const char *path = dwarf_linesrc(row, NULL, NULL);
	bool is_statement, is_end;

	if (path != search->path)
		search->matches = is_the_file(search->unit, path, search->query->file);
	search->path = path;
	return search->matches && !dwarf_linebeginstatement(row, &is_statement) && is_statement &&
	       !dwarf_lineendsequence(row, &is_end) && !is_end;
}

static bool add_if_first(struct unit_search *search, uint64_t address, address_list *found)
{
	Dwarf_Die scope = debug_info_entries(search->lines->debug, search->unit);

	inlined_innermost(search->lines, &scope, address);
	for (size_t i = 0; i < search->scopes.count; i++) {
		if (search->scopes.at[i] == scope.addr)
			return true;
	}
	return array_add(&search->scopes, scope.addr) && places_add(found, address);
}

/* libdw has sorted the rows by address. */
static bool search_unit(const struct lines *lines, Dwarf_Die *unit, struct line_query *query,
			address_list *found)
{
	struct unit_search search = { .lines = lines, .unit = unit, .query = query };
	bool has_memory = true;
	Dwarf_Lines *rows;
	size_t count;

	if (!lines_of_unit(lines, unit, &rows, &count))
		return true;
	for (size_t i = 0; i < count && has_memory; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		Dwarf_Addr address;
		unsigned int line;

		if (!begins_statement(&search, row) || dwarf_lineno(row, (int *)&line) || !line ||
		    dwarf_lineaddr(row, &address) || !lines_have(lines, address))
			continue;
		if (line == query->line)
			has_memory = add_if_first(&search, address, found);
		else if (line < query->line && line > query->before)
			query->before = line;
		else if (line > query->line && (!query->after || line < query->after))
			query->after = line;
	}
	free(search.scopes.at);
	return has_memory;
}

bool places_of_line(const struct lines *lines, struct line_query *query, address_list *found)
{
	Dwarf_Die unit = { 0 };

	while (debug_info_next_unit(lines->debug, &unit)) {
		if (!search_unit(lines, &unit, query, found))
			return false;
	}
	return true;
}
