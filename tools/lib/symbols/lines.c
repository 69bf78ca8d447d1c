// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dwarf.h>

#include "base/search.h"
#include "symbols/lines.h"

/* libdw finds a unit only through .debug_aranges, which clang leaves out. */
bool lines_open(struct lines *lines, struct debug_info *debug)
{
	struct unit_range range = { 0 };

	lines->debug = debug;
	while (debug_info_next_unit(debug, &range.unit)) {
		Dwarf_Addr base, start, end;
		ptrdiff_t next = 0;

		while ((next = dwarf_ranges(&range.unit, next, &base, &start, &end)) > 0) {
			range.start = start;
			range.end = end;
			/* Code that the linker dropped is left at address 0. */
			if (start && start < end && !array_add(&lines->ranges, range))
				return false;
		}
		if (next < 0)
			debug_info_damaged(debug, "the addresses of a unit");
	}
	array_sort(&lines->ranges, compare_keys);
	return true;
}

bool lines_of_unit(const struct lines *lines, Dwarf_Die *unit, Dwarf_Lines **rows, size_t *count)
{
	if (!dwarf_getsrclines(unit, rows, count))
		return true;
	if (dwarf_hasattr(unit, DW_AT_stmt_list))
		debug_info_damaged(lines->debug, "a line table");
	return false;
}

int lines_check(const struct lines *lines, int result)
{
	if (result < 0)
		debug_info_damaged(lines->debug, "the functions of a unit");
	return result;
}

const char *lines_find(const struct lines *lines, uint64_t address, unsigned int *line)
{
	struct unit_range *range = array_floor(&lines->ranges, address);
	Dwarf_Lines *rows;
	Dwarf_Line *row;
	size_t count;
	int number;

	if (!range || address >= range->end || !lines_of_unit(lines, &range->unit, &rows, &count))
		return NULL;
	row = dwarf_getsrc_die(&range->unit, address);
	if (!row || dwarf_lineno(row, &number) || number <= 0)
		return NULL;
	*line = number;
	return dwarf_linesrc(row, NULL, NULL);
}

static uint64_t row_address(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Addr address;

	return dwarf_lineaddr(dwarf_onesrcline(rows, index), &address) ? UINT64_MAX : address;
}

static bool begins_statement(Dwarf_Line *row, int *number)
{
	bool begins, ends;

	return !dwarf_linebeginstatement(row, &begins) && begins &&
	       !dwarf_lineendsequence(row, &ends) && !ends && !dwarf_lineno(row, number) &&
	       *number > 0;
}

const char *lines_statement(const struct lines *lines, uint64_t address, size_t index,
			    unsigned int *line)
{
	struct unit_range *range = array_floor(&lines->ranges, address);
	size_t first = 0, end;
	Dwarf_Lines *rows;
	int number;

	if (!range || address >= range->end || !lines_of_unit(lines, &range->unit, &rows, &end))
		return NULL;
	while (first < end) {
		size_t middle = first + (end - first) / 2;

		if (row_address(rows, middle) < address)
			first = middle + 1;
		else
			end = middle;
	}
	for (; row_address(rows, first) == address; first++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, first);

		if (begins_statement(row, &number) && !index--) {
			*line = number;
			return dwarf_linesrc(row, NULL, NULL);
		}
	}
	return NULL;
}

bool lines_have(const struct lines *lines, uint64_t address)
{
	const struct unit_range *range = array_floor(&lines->ranges, address);

	return range && address < range->end;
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
	free(lines->ranges.at);
	*lines = (struct lines){ 0 };
}
