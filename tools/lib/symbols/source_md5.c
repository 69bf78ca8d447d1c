// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dwarf.h>

#include "base/search.h"
#include "symbols/source_md5.h"

static uint64_t size_of_form(struct reader *reader, uint64_t form, size_t offset_size)
{
	switch (form) {
	case DW_FORM_string:
		take_string(reader);
		return 0;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
		return offset_size;
	case DW_FORM_udata:
		take_leb128(reader);
		return 0;
	case DW_FORM_block:
		return take_leb128(reader);
	case DW_FORM_data1:
		return 1;
	case DW_FORM_data2:
		return 2;
	case DW_FORM_data4:
		return 4;
	case DW_FORM_data8:
		return 8;
	case DW_FORM_data16:
		return 16;
	default:
		return UINT64_MAX;
	}
}

/* Reads a table of directories or of files, up to the MD5 of entry @wanted if there is one. */
static const uint8_t *take_table(struct reader *reader, uint64_t wanted, size_t offset_size)
{
	uint64_t fields = take_number(reader, 1), entries;
	struct reader format = *reader;

	for (uint64_t i = 0; i < 2 * fields; i++)
		take_leb128(reader);
	entries = take_leb128(reader);
	for (uint64_t entry = 0; entry < entries && fields && reader->at; entry++) {
		struct reader field = format;

		for (uint64_t i = 0; i < fields; i++) {
			uint64_t content = take_leb128(&field), form = take_leb128(&field);
			const uint8_t *value =
				take(reader, size_of_form(reader, form, offset_size));

			if (entry == wanted && content == DW_LNCT_MD5 && form == DW_FORM_data16)
				return value;
		}
	}
	return NULL;
}

static const uint8_t *find_md5(struct reader *reader, size_t file)
{
	static const uint8_t none[SOURCE_MD5_SIZE];
	size_t offset_size = take_number(reader, 4) == UINT32_MAX ? 8 : 4;
	const uint8_t *md5;

	take(reader, offset_size == 8 ? 8 : 0);
	if (take_number(reader, 2) != 5)
		return NULL;
	/* The sizes of an address and a segment, the header's length, and five more bytes. */
	take(reader, 2 + offset_size + 5);
	/* The lengths of the standard opcodes. */
	take(reader, take_number(reader, 1) - 1);
	take_table(reader, UINT64_MAX, offset_size);
	md5 = take_table(reader, file, offset_size);
	/* An assembler gives zeros to a file that it was told no sum of. */
	return md5 && memcmp(md5, none, sizeof(none)) != 0 ? md5 : NULL;
}

static bool find_file(Dwarf_Die *unit, const char *name, size_t *file)
{
	Dwarf_Files *files;
	size_t count;

	if (dwarf_getsrcfiles(unit, &files, &count))
		return false;
	for (*file = 0; *file < count; ++*file) {
		if (dwarf_filesrc(files, *file, NULL, NULL) == name)
			return true;
	}
	return false;
}

const uint8_t *source_md5(const struct lines *lines, uint64_t address, const char *name)
{
	struct unit_range *range = array_floor(&lines->ranges, address);
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	struct reader table;
	size_t file;

	if (!range || !find_file(&range->unit, name, &file) ||
	    dwarf_formudata(dwarf_attr(&range->unit, DW_AT_stmt_list, &attribute), &offset))
		return NULL;
	table = section_bytes(
		debug_section(dwarf_getelf(dwarf_cu_getdwarf(range->unit.cu)), ".debug_line"));
	take(&table, offset);
	return find_md5(&table, file);
}
