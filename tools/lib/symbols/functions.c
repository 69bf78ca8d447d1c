// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>

#include "base/search.h"
#include "symbols/functions.h"

bool functions_add(struct functions *functions, struct function function, size_t length)
{
	function.name = arena_string(&functions->names, function.name, length);
	return function.name && array_add(&functions->list, function);
}

/* Of several names, the one that a programmer would have written comes first. */
static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;
	int order = compare_keys(a, b);

	if (!order)
		order = b->sized - a->sized;
	if (!order)
		order = a->rank - b->rank;
	if (!order)
		order = (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
	if (!order)
		order = (int)strlen(a->name) - (int)strlen(b->name);
	return order ? order : strcmp(a->name, b->name);
}

void functions_sort(struct functions *functions)
{
	struct function *list = functions->list.at;
	size_t kept = 0;

	array_sort(&functions->list, compare_functions);
	/* Drop further names of an address, and labels inside a function. */
	for (size_t i = 0; i < functions->list.count; i++) {
		const struct function *last = kept ? &list[kept - 1] : NULL;

		if (!last || (list[i].start != last->start &&
			      (list[i].sized || !last->sized || list[i].start >= last->end)))
			list[kept++] = list[i];
	}
	functions->list.count = kept;
}

const struct function *functions_find(const struct functions *functions, uint64_t address)
{
	const struct function *function = array_floor(&functions->list, address);

	return function && address < function->end ? function : NULL;
}

void functions_free(struct functions *functions)
{
	free(functions->list.at);
	arena_free(&functions->names);
	*functions = (struct functions){ 0 };
}

static bool is_wanted(const GElf_Sym *symbol, const GElf_Shdr *section, bool of_data)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (of_data)
		return type == STT_OBJECT && symbol->st_size && (section->sh_flags & SHF_ALLOC);
	return (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) &&
	       (section->sh_flags & SHF_EXECINSTR);
}

/* False if the symbol is not of the kind wanted. */
static bool describe(Elf *elf, const GElf_Shdr *table, const GElf_Sym *symbol, bool of_data,
		     struct function *function)
{
	GElf_Shdr section;

	if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
	    !is_wanted(symbol, &section, of_data))
		return false;
	/* Among exported names alone, the next one may be many functions away. */
	if (!symbol->st_size && table->sh_type == SHT_DYNSYM)
		return false;
	*function = (struct function){
		.start = symbol->st_value,
		.end = symbol->st_size ? symbol->st_value + symbol->st_size
				       : section.sh_addr + section.sh_size,
		.name = elf_strptr(elf, table->sh_link, symbol->st_name),
		.sized = symbol->st_size,
		.rank = GELF_ST_BIND(symbol->st_info) == STB_LOCAL,
		.is_ifunc = GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC,
	};
	return function->name && *function->name;
}

/* The static symbols of each source file follow one of the type STT_FILE. */
static uint32_t unit_after(Elf *elf, const GElf_Shdr *table, const GElf_Sym *file, int index)
{
	const char *name = elf_strptr(elf, table->sh_link, file->st_name);

	/* Under no name, bfd lists the global symbols that it has made local. */
	if (!name || !*name)
		return 0;
	return strcmp(name, "go.go") != 0 ? (uint32_t)index : UNIT_OF_GO;
}

static bool is_static(const GElf_Sym *symbol)
{
	return GELF_ST_BIND(symbol->st_info) == STB_LOCAL &&
	       GELF_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT;
}

bool functions_add_symbols(struct functions *functions, Elf *elf)
{
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));) {
		struct function function;
		uint32_t unit = 0;
		GElf_Shdr table;
		GElf_Sym symbol;
		Elf_Data *data;

		if (!gelf_getshdr(scn, &table) ||
		    (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM))
			continue;
		data = elf_getdata(scn, NULL);
		for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
			if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
				unit = unit_after(elf, &table, &symbol, i);
			if (!describe(elf, &table, &symbol, functions->of_data, &function))
				continue;
			function.unit = is_static(&symbol) ? unit : 0;
			/* A version may follow the name, after '@'. */
			if (!functions_add(functions, function, strcspn(function.name, "@")))
				return false;
		}
	}
	return true;
}
