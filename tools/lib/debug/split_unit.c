// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dwarf.h>
#include <errno.h>

#include "debug/split_unit.h"
#include "debug/view.h"

/* The columns of a package's index. The GNU index, version 2, has macros as the last. */
enum {
	COLUMN_INFO = 1,
	COLUMN_ABBREV = 3,
	COLUMN_STR_OFFSETS = 6,
	COLUMN_RNGLISTS = 8,
};

/* Its row in the index, from 1; or 0. DWARF 5, section 7.3.5.3, has the layout and the hashing. */
static uint64_t find_row(struct reader table, uint64_t slots, uint64_t id)
{
	uint64_t slot = id, step = id >> 32 | 1;

	for (uint64_t tries = 0; tries < slots; tries++, slot += step) {
		struct reader key = reader_from(table, 8 * (slot & (slots - 1)));
		struct reader value = reader_from(table, 8 * slots + 4 * (slot & (slots - 1)));
		uint64_t row = take_number(&value, 4);

		if (!row || take_number(&key, 8) == id)
			return row;
	}
	return 0;
}

/* Narrows the sections of a package to those of one unit. */
static int narrow(struct split_unit *unit, struct reader index, uint64_t id)
{
	uint64_t version = take_number(&index, 4), columns = take_number(&index, 4);
	uint64_t rows = take_number(&index, 4), slots = take_number(&index, 4);
	uint64_t row = find_row(index, slots, id);
	struct reader kinds = reader_from(index, 12 * slots);
	struct reader offsets = reader_from(kinds, 4 * columns * row);
	struct reader sizes = reader_from(offsets, 4 * columns * rows);

	if ((version != 2 && version != 5) || !kinds.at || row > rows)
		return -EBADMSG;
	if (!row)
		return -ENOENT;
	for (uint64_t i = 0; i < columns && sizes.at; i++) {
		uint64_t kind = take_number(&kinds, 4), offset = take_number(&offsets, 4);
		uint64_t size = take_number(&sizes, 4);
		struct reader *section = kind == COLUMN_INFO	      ? &unit->units
					 : kind == COLUMN_ABBREV      ? &unit->abbreviations
					 : kind == COLUMN_STR_OFFSETS ? &unit->string_offsets
					 : kind == COLUMN_RNGLISTS && version == 5
						 ? &unit->range_lists
						 : NULL;

		if (section)
			*section = reader_slice(*section, offset, size);
		if (section && size && !section->at)
			return -EBADMSG;
	}
	return sizes.at ? 0 : -EBADMSG;
}

/* DWARF 5 has the id at the end of the unit's header, and DWARF 4 in an attribute. */
static int describe(struct split_unit *unit, Dwarf *dwarf, Dwarf_Die *root)
{
	Dwarf_Attribute id;

	unit->root = dwarf_dieoffset(root);
	unit->start = unit->root - dwarf_cuoffset(root);
	if (dwarf_next_unit(dwarf, unit->start, &unit->end, NULL, &unit->version, &unit->table,
			    &unit->address_size, &unit->offset_size, NULL, NULL) ||
	    unit->end > reader_left(&unit->units) || unit->root >= unit->end ||
	    (unit->address_size != 4 && unit->address_size != 8))
		return -EBADMSG;
	if (unit->version >= 5)
		unit->id = unit->root - 8;
	else if (dwarf_attr(root, DW_AT_GNU_dwo_id, &id) && id.form == DW_FORM_data8)
		unit->id = id.valp - unit->units.at;
	else
		return -EBADMSG;
	return unit->id + 8 <= unit->end ? 0 : -EBADMSG;
}

static int find_among_units(struct split_unit *unit, Elf *elf, uint64_t id)
{
	const struct view_section sections[] = { { ".debug_info", unit->units },
						 { ".debug_abbrev", unit->abbreviations } };
	Dwarf_CU *next = NULL;
	struct view view;
	uint64_t found;
	Dwarf_Die root;
	uint8_t type;
	int err, ended;

	if (!view_open(&view, elf, sections, ARRAY_SIZE(sections)))
		return -EBADMSG;
	while (!(ended = dwarf_get_units(view.dwarf, next, &next, NULL, &type, &root, NULL))) {
		if (!root.addr || dwarf_tag(&root) == DW_TAG_invalid)
			ended = -1;
		if (ended || ((type == DW_UT_split_compile || type == DW_UT_skeleton) &&
			      !dwarf_cu_info(next, NULL, NULL, NULL, NULL, &found, NULL, NULL) &&
			      found == id))
			break;
	}
	err = ended > 0 ? -ENOENT : ended ? -EBADMSG : describe(unit, view.dwarf, &root);
	view_close(&view);
	return err;
}

int split_unit_find(struct split_unit *unit, Elf *elf, uint64_t id)
{
	struct reader index = section_bytes(debug_section(elf, ".debug_cu_index"));
	int err = -ENOENT;

	/* GCC gives each unit of types a section of this name too. */
	for (Elf_Scn *section = NULL;
	     err == -ENOENT && (section = debug_section_after(elf, section, ".debug_info.dwo"));) {
		*unit = (struct split_unit){
			.units = section_bytes(section),
			.abbreviations = section_bytes(debug_section(elf, ".debug_abbrev.dwo")),
			.strings = section_bytes(debug_section(elf, ".debug_str.dwo")),
			.string_offsets =
				section_bytes(debug_section(elf, ".debug_str_offsets.dwo")),
			.range_lists = section_bytes(debug_section(elf, ".debug_rnglists.dwo")),
		};
		err = index.at ? narrow(unit, index, id) : 0;
		err = err ?: find_among_units(unit, elf, id);
	}
	return err;
}
