// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* A function is entered at its symbol, at each clone of it, and at each inlined copy. */
#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/places.h"
#include "symbols/split.h"

#define NESTING_MAX 256

struct wanted {
	const char *name;
	char word[64]; /* a part of it that every mangled form has too */
	struct arena arena;
	bool no_memory;
};

bool places_add(address_list *found, uint64_t address)
{
	for (size_t i = 0; i < found->count; i++) {
		if (found->at[i] == address)
			return true;
	}
	return array_add(found, address);
}

/* Mangling abbreviates operators and some names of std, so those get no word. */
static struct wanted want(const char *name)
{
	struct wanted wanted = { .name = name };
	size_t length = strcspn(name, ":<([{ ");

	if (!strstr(name, "operator") && strncmp(name, "std::", strlen("std::")) != 0 &&
	    length < sizeof(wanted.word))
		memcpy(wanted.word, name, length);
	return wanted;
}

/* A suffix follows an @ for a version, and a dot for a clone. */
static bool is_named(struct wanted *wanted, const char *symbol)
{
	size_t length = strlen(wanted->name);
	const char *plain;

	if (!symbol || !strstr(symbol, wanted->word))
		return false;
	if (!strcmp(symbol, wanted->name))
		return true;
	/* These pieces are reached only from the function's own beginning. */
	if (is_part_name(symbol) || strstr(symbol, ".part."))
		return false;
	/* A name with a dot is Go's, where main.f.func1 is a closure, and no clone of main.f. */
	if (!strncmp(symbol, wanted->name, length) &&
	    strchr(strchr(wanted->name, '.') ? "@" : ".@", symbol[length]))
		return true;
	plain = demangle(&wanted->arena, symbol, strchr(wanted->name, '('));
	wanted->no_memory |= !plain;
	return plain && !strncmp(plain, wanted->name, length) &&
	       (strchr("@[", plain[length]) || !strncmp(plain + length, " [", 2));
}

bool places_of_symbols(Elf *elf, const char *name, address_list *found, bool *is_indirect)
{
	struct wanted wanted = want(name);

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		GElf_Sym symbol;
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		data = elf_getdata(section, NULL);
		for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
			int type = GELF_ST_TYPE(symbol.st_info);

			if ((type != STT_FUNC && type != STT_GNU_IFUNC) ||
			    symbol.st_shndx == SHN_UNDEF ||
			    !is_named(&wanted, elf_strptr(elf, header.sh_link, symbol.st_name)))
				continue;
			*is_indirect |= type == STT_GNU_IFUNC;
			wanted.no_memory |= !places_add(found, symbol.st_value);
		}
	}
	arena_free(&wanted.arena);
	return !wanted.no_memory;
}

static const char *name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute))
		       ?: dwarf_diename(die);
}

/* GCC may split a function and then inline the second piece, as if its first line had called it. */
static bool is_second_piece(struct wanted *wanted, Dwarf_Die *path, int depth)
{
	Dwarf_Attribute attribute;
	Dwarf_Word called;
	int declared, column;

	if (dwarf_decl_line(&path[depth], &declared) || dwarf_decl_column(&path[depth], &column) ||
	    dwarf_formudata(dwarf_attr(&path[depth], DW_AT_call_line, &attribute), &called) ||
	    called != (Dwarf_Word)declared ||
	    dwarf_formudata(dwarf_attr(&path[depth], DW_AT_call_column, &attribute), &called) ||
	    called != (Dwarf_Word)column)
		return false;
	while (depth > 0 && dwarf_tag(&path[--depth]) == DW_TAG_lexical_block)
		continue;
	return is_named(wanted, name_of(&path[depth]));
}

static void search_unit(const struct lines *lines, Dwarf_Die *unit, struct wanted *wanted,
			address_list *found)
{
	Dwarf_Die path[NESTING_MAX];
	int depth = dwarf_child(unit, path) ? -1 : 0;
	Dwarf_Addr entry;

	while (depth >= 0) {
		Dwarf_Die *die = &path[depth];

		if (dwarf_tag(die) == DW_TAG_inlined_subroutine && is_named(wanted, name_of(die)) &&
		    debug_entry_address(die, &entry) && lines_have(lines, entry) &&
		    !is_second_piece(wanted, path, depth))
			wanted->no_memory |= !places_add(found, entry);
		if (depth + 1 < NESTING_MAX && !dwarf_child(die, die + 1)) {
			depth++;
			continue;
		}
		while (depth >= 0 &&
		       lines_check(lines, dwarf_siblingof(&path[depth], &path[depth])))
			depth--;
	}
}

bool places_of_inlined(const struct lines *lines, const char *name, address_list *found)
{
	struct wanted wanted = want(name);
	Dwarf_Die unit = { 0 };

	while (debug_info_next_unit(lines->debug, &unit)) {
		Dwarf_Die root = debug_info_entries(lines->debug, &unit);

		search_unit(lines, &root, &wanted, found);
	}
	arena_free(&wanted.arena);
	return !wanted.no_memory;
}
