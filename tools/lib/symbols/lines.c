// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dwarf.h>

#include "base/search.h"
#include "symbols/lines.h"

/* libdw finds a unit only through .debug_aranges, which clang leaves out. */
bool lines_open(struct lines *lines, Elf *elf)
{
	struct unit_range range;
	Dwarf_CU *unit = NULL;

	lines->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	while (!dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &range.unit, NULL)) {
		Dwarf_Addr base, start, end;
		ptrdiff_t next = 0;

		while ((next = dwarf_ranges(&range.unit, next, &base, &start, &end)) > 0) {
			range.start = start;
			range.end = end;
			/* Code that the linker dropped is left at address 0. */
			if (start && start < end && !array_add(&lines->ranges, range))
				return false;
		}
	}
	array_sort(&lines->ranges, compare_keys);
	return true;
}

const char *lines_find(const struct lines *lines, uint64_t address, unsigned int *line)
{
	struct unit_range *range = array_floor(&lines->ranges, address);
	Dwarf_Line *row =
		range && address < range->end ? dwarf_getsrc_die(&range->unit, address) : NULL;
	int number;

	if (!row || dwarf_lineno(row, &number) || number <= 0)
		return NULL;
	*line = number;
	return dwarf_linesrc(row, NULL, NULL);
}

const char *lines_directory(const struct lines *lines, uint64_t address)
{
	struct unit_range *range = array_floor(&lines->ranges, address);
	Dwarf_Attribute attribute;

	return range ? dwarf_formstring(dwarf_attr(&range->unit, DW_AT_comp_dir, &attribute))
		     : NULL;
}

void lines_close(struct lines *lines)
{
	dwarf_end(lines->dwarf);
	free(lines->ranges.at);
	*lines = (struct lines){ 0 };
}
