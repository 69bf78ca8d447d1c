// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * libdw joins the two only from a .dwo file that it opens itself, at the path of the build. So it
 * could use no copy, no sysroot and, before 0.191, no package.
 *
 * A split unit takes three things from its skeleton: a table of addresses, in DWARF 4 its ranges,
 * and a base address. The first two become sections that begin at the unit's share. The third needs
 * an attribute, but nothing may move, as entries refer to each other by offset. It gets the place
 * of the unit's id, which has done its job.
 */
#include "debug/join.h"
#include "debug/abbreviations.h"

/* The program's section @name, from where the skeleton's attribute @base points. */
static struct reader share_of(Dwarf_Die *skeleton, const char *name, unsigned int base)
{
	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu));
	Dwarf_Attribute attribute;
	Dwarf_Word offset = 0;

	dwarf_formudata(dwarf_attr(skeleton, base, &attribute), &offset);
	return reader_from(section_bytes(debug_section(elf, name)), offset);
}

/* Other units may share the old table, so it stays in front of the new one. */
static bool edit_abbreviations(struct joined_unit *joined, const struct split_unit *split,
			       struct root_edit *edit, size_t *size)
{
	FILE *out = open_memstream(&joined->abbreviations, size);
	bool good =
		out &&
		fwrite(split->abbreviations.at, reader_left(&split->abbreviations), 1, out) &&
		abbreviations_edit_root(out, reader_from(split->abbreviations, split->table), edit);

	return out && !fclose(out) && good;
}

/* @root and @id are in a copy of the unit. Returns where its own entry then begins. */
static uint8_t *edit_header(const struct split_unit *split, uint8_t *root, uint8_t *id,
			    size_t code_size, Dwarf_Addr base)
{
	uint64_t table = reader_left(&split->abbreviations);
	uint8_t *field;

	if (split->version >= 5) {
		/* ..., type, address size, table, id; then the entry's code */
		field = id - split->offset_size;
		field[-2] = DW_UT_compile;
		root = memmove(id, root, code_size);
		id += code_size;
	} else {
		/* ..., table, address size */
		field = root - 1 - split->offset_size;
	}
	memcpy(field, &table, split->offset_size);
	memcpy(id, &base, sizeof(base));
	return root;
}

static bool open_view(struct joined_unit *joined, const struct split_unit *split,
		      Dwarf_Die *skeleton, size_t units_size, size_t tables_size)
{
	const uint8_t *tables = (const uint8_t *)joined->abbreviations;
	const struct view_section sections[] = {
		{ ".debug_info", { joined->units, joined->units + units_size } },
		{ ".debug_abbrev", { tables, tables + tables_size } },
		{ ".debug_str", split->strings },
		{ ".debug_str_offsets", split->string_offsets },
		{ ".debug_rnglists", split->range_lists },
		{ ".debug_ranges", share_of(skeleton, ".debug_ranges", DW_AT_GNU_ranges_base) },
		{ ".debug_addr",
		  share_of(skeleton, ".debug_addr",
			   split->version >= 5 ? DW_AT_addr_base : DW_AT_GNU_addr_base) },
	};

	return view_open(&joined->view, dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu)), sections,
			 ARRAY_SIZE(sections));
}

bool joined_unit_open(struct joined_unit *joined, const struct split_unit *split,
		      Dwarf_Die *skeleton)
{
	struct reader entry = reader_slice(split->units, split->root, split->end - split->root);
	struct root_edit edit = { .code = take_leb128(&entry),
				  .address_size = split->address_size,
				  .id_is_first = split->version >= 5 };
	size_t tables_size, first, size;
	Dwarf_Addr base;
	uint8_t *root;

	if (!entry.at || !edit_abbreviations(joined, split, &edit, &tables_size))
		return false;
	first = edit.reaches_across ? 0 : split->start;
	size = (edit.reaches_across ? reader_left(&split->units) : split->end) - first;
	joined->units = malloc(size);
	if (!joined->units)
		return false;
	memcpy(joined->units, split->units.at + first, size);
	if (dwarf_lowpc(skeleton, &base))
		base = 0;
	root = edit_header(split, joined->units + (split->root - first),
			   joined->units + (split->id - first),
			   entry.at - split->units.at - split->root, base);
	return open_view(joined, split, skeleton, size, tables_size) &&
	       dwarf_offdie(joined->view.dwarf, root - joined->units, &joined->root);
}

void joined_unit_close(struct joined_unit *joined)
{
	view_close(&joined->view);
	free(joined->units);
	free(joined->abbreviations);
	*joined = (struct joined_unit){ 0 };
}
