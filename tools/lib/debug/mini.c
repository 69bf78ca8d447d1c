// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* libdwfl unpacks the section, and tells for each symbol which Elf it has come from. */
#include "debug/mini.h"

/* libdw ends the Elf that it is given, so it gets a reference of its own. */
static int find_elf(Dwfl_Module *module, void **elf, const char *name, Dwarf_Addr base, char **path,
		    Elf **found)
{
	(void)module, (void)name, (void)base, (void)path;
	*found = elf_begin(-1, ELF_C_READ_MMAP, *elf);
	return -1;
}

static int find_no_debug_file(Dwfl_Module *module, void **elf, const char *name, Dwarf_Addr base,
			      const char *path, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)elf, (void)name, (void)base, (void)path, (void)link, (void)checksum,
		(void)found;
	return -1;
}

Elf *mini_open(Elf *program, Dwfl **owner)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = find_elf,
						  .find_debuginfo = find_no_debug_file };
	Dwfl_Module *module;
	void **given;

	*owner = dwfl_begin(&callbacks);
	module = *owner ? dwfl_report_module(*owner, "", 0, 1) : NULL;
	if (!module || dwfl_report_end(*owner, NULL, NULL) ||
	    !dwfl_module_info(module, &given, NULL, NULL, NULL, NULL, NULL, NULL))
		return NULL;
	*given = program;
	for (int i = dwfl_module_getsymtab(module) - 1; i > 0; i--) {
		GElf_Addr address;
		GElf_Sym symbol;
		Elf *elf;

		if (dwfl_module_getsym_info(module, i, &symbol, &address, NULL, &elf, NULL) &&
		    elf != program)
			return elf;
	}
	return NULL;
}
