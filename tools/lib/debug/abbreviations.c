// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Two things are mended, by giving units a new table:
 *
 * - libdw looks for the target of DW_FORM_ref_sup4 in the file itself, and not in dwz's shared
 * file. The GNU form has the same size and meaning, and works.
 * - In DWARF 4, libdw takes a skeleton that has children for a split unit, and then gives it no
 *   lines. Rust makes those, and clang can. With its id under another name it is a plain unit.
 */
#include "debug/abbreviations.h"
#include "base/table.h"

static void put_leb128(FILE *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		(void)putc_unlocked((int)(number & 0x7f) | 0x80, out);
	(void)putc_unlocked((int)number, out);
}

static void put_attribute(FILE *out, uint64_t name, uint64_t form)
{
	put_leb128(out, name);
	put_leb128(out, form);
}

static void put_base(FILE *out, const struct root_edit *edit)
{
	put_attribute(out, DW_AT_low_pc, DW_FORM_addr);
	if (edit->address_size == 4)
		put_attribute(out, DW_AT_lo_user, DW_FORM_data4);
}

static void copy_leb128(FILE *out, struct reader *table)
{
	uint64_t byte;

	do {
		byte = take_number(table, 1);
		(void)putc_unlocked((int)byte, out);
	} while (byte & 0x80);
}

static void copy_attributes(FILE *out, struct reader *table, bool is_root, struct root_edit *edit)
{
	uint64_t name, form;

	if (is_root && edit->id_is_first)
		put_base(out, edit);
	do {
		name = take_leb128(table);
		form = take_leb128(table);
		edit->reaches_across |= form == DW_FORM_ref_addr;
		if (name == DW_AT_GNU_dwo_id && is_root && !edit->id_is_first)
			put_base(out, edit);
		else
			put_attribute(out, name == DW_AT_GNU_dwo_id ? AT_SKELETON_ID : name,
				      form == DW_FORM_ref_sup4 ? DW_FORM_GNU_ref_alt : form);
		if (form == DW_FORM_implicit_const)
			copy_leb128(out, table);
	} while (name || form);
}

bool abbreviations_edit_root(FILE *out, struct reader table, struct root_edit *edit)
{
	for (uint64_t code; reader_left(&table) && (code = take_leb128(&table));) {
		put_leb128(out, code);
		copy_leb128(out, &table); /* the tag */
		copy_leb128(out, &table); /* whether it has children */
		copy_attributes(out, &table, code == edit->code, edit);
	}
	put_leb128(out, 0);
	return table.at;
}

static bool needs_mending(Elf *elf, const struct reader *tables)
{
	static const uint8_t id[] = { (DW_AT_GNU_dwo_id & 0x7f) | 0x80, DW_AT_GNU_dwo_id >> 7,
				      DW_FORM_data8 };

	return tables->at && (debug_section(elf, ".debug_sup") ||
			      memmem(tables->at, reader_left(tables), id, sizeof(id)));
}

/* Where a unit's header has the offset of its table, and what that is to become. */
struct move {
	uint8_t *field;
	size_t size;
	uint64_t offset;
};

typedef ARRAY(struct move) moves_t;

/* Passes over the next unit, and finds its field. False at the end, or at damage. */
static bool take_unit(struct reader *units, struct move *move)
{
	uint64_t length = take_number(units, 4);
	struct reader unit;

	move->size = length == UINT32_MAX ? 8 : 4;
	if (move->size == 8)
		length = take_number(units, 8);
	unit = reader_slice(*units, 0, length);
	take(units, length);
	if (take_number(&unit, 2) >= 5)
		take(&unit, 2);
	move->field = (uint8_t *)unit.at;
	move->offset = take_number(&unit, move->size);
	return unit.at;
}

/* The old tables stay in front, for the units of .debug_types. */
static bool write_tables(FILE *out, struct reader tables, struct reader units, moves_t *moves)
{
	struct table written = { 0 }; /* by its old offset, the new offset of a table */
	bool good = fwrite(tables.at, reader_left(&tables), 1, out);
	struct move move;

	while (good && take_unit(&units, &move)) {
		uintptr_t offset = (uintptr_t)table_get(&written, move.offset);

		if (!offset) {
			offset = ftello(out);
			good = abbreviations_edit_root(out, reader_from(tables, move.offset),
						       &(struct root_edit){ 0 }) &&
			       table_put(&written, move.offset, (void *)offset);
		}
		move.offset = offset;
		good = good && array_add(moves, move);
	}
	free(written.slots);
	return good;
}

void abbreviations_mend(Elf *elf, section_buffers_t *buffers)
{
	Elf_Scn *section = debug_section(elf, ".debug_abbrev");
	struct reader tables = section_bytes(section);
	moves_t moves = { 0 };
	char *bytes = NULL;
	size_t size;
	FILE *out = needs_mending(elf, &tables) ? open_memstream(&bytes, &size) : NULL;
	bool good;

	if (!out)
		return;
	good = write_tables(out, tables, section_bytes(debug_section(elf, ".debug_info")), &moves);
	if (fclose(out) || !good) {
		free(bytes);
	} else if (section_replace(section, bytes, size, buffers)) {
		for (size_t i = 0; i < moves.count; i++)
			memcpy(moves.at[i].field, &moves.at[i].offset, moves.at[i].size);
	}
	free(moves.at);
}
