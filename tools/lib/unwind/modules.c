// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>

#include "symbols/symbols.h"
#include "unwind/modules.h"

/* libdw ends the Elf that it is given, so it gets a reference of its own. */
static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    char **path, Elf **found)
{
	const struct image *image = *data;

	(void)module, (void)name, (void)base, (void)path;
	*found = elf_begin(-1, ELF_C_READ_MMAP, image->file.elf);
	return -1;
}

/* Code that was built with no .eh_frame has its table in the debug file. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	const struct image *image = *data;

	(void)module, (void)name, (void)base, (void)path, (void)link, (void)checksum, (void)found;
	return debug_info_open_frames(image->debug);
}

Dwfl *modules_open(void)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = find_elf,
						  .find_debuginfo = find_debug_file };

	return dwfl_begin(&callbacks);
}

/* @bias is what the loader added to the addresses in the file. */
static Dwfl_Module *add_module(Dwfl *dwfl, const struct image *image, uint64_t bias)
{
	uint64_t start = UINT64_MAX, end = 0;
	Dwfl_Module *module;
	GElf_Phdr segment;
	void **data;

	for (int i = 0; gelf_getphdr(image->file.elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		/* libdw works the bias out again from this, with the same rounding. */
		if (start == UINT64_MAX)
			start = segment.p_vaddr & -segment.p_align;
		end = segment.p_vaddr + segment.p_memsz;
	}
	dwfl_report_begin_add(dwfl);
	module = dwfl_report_module(dwfl, image->object->path, bias + start, bias + end);
	dwfl_report_end(dwfl, NULL, NULL);
	if (module && dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL))
		*data = (void *)image;
	return module;
}

static enum frame_rule rule_in(Dwarf_CFI *table, uint64_t address)
{
	Dwarf_Op room[3], *ops;
	enum frame_rule rule;
	Dwarf_Frame *frame;
	bool is_signal;
	size_t count;
	int column;

	if (!table || dwarf_cfi_addrframe(table, address, &frame))
		return RULE_NONE;
	column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	if (column < 0 || dwarf_frame_register(frame, column, room, &ops, &count))
		rule = RULE_NONE;
	else if (is_signal)
		rule = RULE_SIGNAL;
	else /* This is how libdw says that the return address is undefined. */
		rule = !count && ops == room ? RULE_OUTERMOST : RULE_CALLED;
	free(frame);
	return rule;
}

enum frame_rule modules_find_rule(Dwfl *dwfl, const struct dstrace_location *location,
				  uint64_t address)
{
	const struct symbol_place *place = place_of(location);
	Dwfl_Module *module =
		place->image ? add_module(dwfl, place->image, address - place->address) : NULL;
	Dwarf_Addr bias;

	if (!module)
		return RULE_NONE;
	return rule_in(dwfl_module_eh_cfi(module, &bias), place->address)
		       ?: rule_in(dwfl_module_dwarf_cfi(module, &bias), place->address);
}
