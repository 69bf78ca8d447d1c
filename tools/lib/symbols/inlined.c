// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dwarf.h>

#include "base/search.h"
#include "symbols/demangle.h"
#include "symbols/inlined.h"

#define NESTING_MAX 256

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool number_of(Dwarf_Die *die, unsigned int name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr(die, name, &attribute), number);
}

static bool has_origin(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin;

	return dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin) &&
	       dwarf_tag(&origin) != DW_TAG_invalid;
}

static bool add_call(const struct lines *lines, Dwarf_Die *unit, Dwarf_Die *die,
		     struct arena *arena, const struct dstrace_inlined **innermost)
{
	const char *name = string_of(die, DW_AT_linkage_name) ?: string_of(die, DW_AT_name);
	struct dstrace_inlined *call = arena_alloc(arena, sizeof(*call));
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (!call)
		return false;
	if (!name && (dwarf_hasattr_integrate(die, DW_AT_name) || !has_origin(die)))
		debug_info_damaged(lines->debug, "the name of a function");
	call->size = sizeof(*call);
	call->function = demangle(arena, name ? name : "??", true);
	if (number_of(die, DW_AT_call_file, &file) && number_of(die, DW_AT_call_line, &line) &&
	    line && !dwarf_getsrcfiles(unit, &files, NULL)) {
		call->call_file = dwarf_filesrc(files, file, NULL, NULL);
		call->call_line = line;
	}
	call->outer = *innermost;
	*innermost = call;
	return call->function;
}

/* These have no code of their own, but may hold functions: a lambda is inside its parent. */
static bool may_hold_functions(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_class_type || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
}

/* Moves @die to the first entry below it that has @address. */
static bool descend(const struct lines *lines, Dwarf_Die *die, uint64_t address)
{
	Dwarf_Die path[NESTING_MAX];
	int depth = lines_check(lines, dwarf_child(die, path)) ? -1 : 0;

	while (depth >= 0) {
		if (lines_check(lines, dwarf_haspc(&path[depth], address)) > 0) {
			*die = path[depth];
			return true;
		}
		if (depth + 1 < NESTING_MAX && may_hold_functions(dwarf_tag(&path[depth])) &&
		    !dwarf_child(&path[depth], &path[depth + 1])) {
			depth++;
			continue;
		}
		while (depth >= 0 &&
		       lines_check(lines, dwarf_siblingof(&path[depth], &path[depth])))
			depth--;
	}
	return false;
}

void inlined_innermost(const struct lines *lines, Dwarf_Die *die, uint64_t address)
{
	while (descend(lines, die, address))
		continue;
}

bool inlined_find(const struct lines *lines, uint64_t address, struct arena *arena,
		  const struct dstrace_inlined **innermost)
{
	struct unit_range *range = array_floor(&lines->ranges, address);
	Dwarf_Die die;

	*innermost = NULL;
	if (!range || address >= range->end)
		return true;
	/* A large unit takes milliseconds to search, and the next address is often close by. */
	if (!range->function.addr || dwarf_haspc(&range->function, address) <= 0) {
		die = debug_info_entries(lines->debug, &range->unit);
		if (!descend(lines, &die, address))
			return true;
		range->function = die;
	}
	for (die = range->function; descend(lines, &die, address);) {
		if (dwarf_tag(&die) == DW_TAG_inlined_subroutine &&
		    !add_call(lines, &range->unit, &die, arena, innermost))
			return false;
	}
	return true;
}

/* GCC splits a function, and may inline the rest again, as a call at the function's own name. */
static bool is_split_off(Dwarf_Die *die)
{
	int line, column;
	Dwarf_Word call_line, call_column;

	return !dwarf_decl_line(die, &line) && !dwarf_decl_column(die, &column) &&
	       number_of(die, DW_AT_call_line, &call_line) &&
	       number_of(die, DW_AT_call_column, &call_column) && (Dwarf_Word)line == call_line &&
	       (Dwarf_Word)column == call_column;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most NESTING_MAX deep */
static bool add_entries(const struct lines *lines, Dwarf_Die *unit, Dwarf_Die *parent,
			const struct dstrace_inlined *outer, int depth, struct arena *arena,
			inlined_entries_t *entries)
{
	Dwarf_Die die;

	if (depth == NESTING_MAX || dwarf_child(parent, &die))
		return true;
	do {
		int tag = dwarf_tag(&die);
		const struct dstrace_inlined *call = tag == DW_TAG_subprogram ? NULL : outer;
		Dwarf_Addr address;

		if (tag != DW_TAG_inlined_subroutine && !may_hold_functions(tag))
			continue;
		if (tag == DW_TAG_inlined_subroutine && !is_split_off(&die) &&
		    debug_entry_address(&die, &address) &&
		    !(add_call(lines, unit, &die, arena, &call) &&
		      array_add(entries, ((struct inlined_entry){
						 address, (struct dstrace_inlined *)call }))))
			return false;
		if (!add_entries(lines, unit, &die, call, depth + 1, arena, entries))
			return false;
	} while (!lines_check(lines, dwarf_siblingof(&die, &die)));
	return true;
}

const inlined_entries_t *inlined_entries(struct table *units, const struct lines *lines,
					 uint64_t address, struct arena *arena)
{
	static const inlined_entries_t none;
	struct unit_range *range = array_floor(&lines->ranges, address);
	inlined_entries_t *entries;
	Dwarf_Die root;

	if (!range || address >= range->end)
		return &none;
	entries = table_get(units, (uintptr_t)range->unit.addr);
	if (entries)
		return entries;
	root = debug_info_entries(lines->debug, &range->unit);
	entries = arena_alloc(arena, sizeof(*entries));
	if (!entries || !table_put(units, (uintptr_t)range->unit.addr, entries) ||
	    !add_entries(lines, &range->unit, &root, NULL, 0, arena, entries))
		return NULL;
	array_sort(entries, compare_keys);
	return entries;
}

void inlined_entries_free(struct table *units)
{
	for (size_t i = 0; i < units->room; i++) {
		const inlined_entries_t *entries = units->slots[i].value;

		if (entries)
			free(entries->at);
	}
	free(units->slots);
}
