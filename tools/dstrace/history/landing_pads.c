// SPDX-License-Identifier: GPL-2.0
/*
 * .eh_frame_hdr lists the function's entry in .eh_frame, which points to its table of call sites in
 * .gcc_except_table. libdw reads neither that pointer nor that table.
 */
#include <dwarf.h>
#include <string.h>

#include "landing_pads.h"

#define INDEX_ENCODING (DW_EH_PE_datarel | DW_EH_PE_sdata4)
#define INDEX_ROW_SIZE 8
#define FORMAT_BITS    0x0f
#define BASE_BITS      0x70

/* Past the end of what can be read, all is zero. */
struct table {
	const struct module *module;
	uint64_t at;
	bool failed;
};

static uint64_t take_fixed(struct table *table, size_t size)
{
	uint64_t value = 0;

	table->failed |= module_read(table->module, table->at, &value, size) != size;
	table->at += size;
	return value;
}

static uint64_t take_leb(struct table *table)
{
	uint64_t value = 0, byte = 0x80;

	for (int shift = 0; byte & 0x80 && shift < 64; shift += 7) {
		byte = take_fixed(table, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

static uint64_t take_encoded(struct table *table, unsigned int encoding)
{
	uint64_t place = table->at, value = 0;

	switch (encoding & FORMAT_BITS) {
	case DW_EH_PE_absptr:
		value = take_fixed(table, table->module->header.e_machine == EM_386 ? 4 : 8);
		break;
	case DW_EH_PE_uleb128:
		value = take_leb(table);
		break;
	case DW_EH_PE_udata4:
		value = take_fixed(table, 4);
		break;
	case DW_EH_PE_sdata4:
		value = (int32_t)take_fixed(table, 4);
		break;
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		value = take_fixed(table, 8);
		break;
	default:
		table->failed = true;
	}
	return value && (encoding & BASE_BITS) == DW_EH_PE_pcrel ? place + value : value;
}

/* Goes to the entry of the last function that starts at @address or before it. */
static void find_entry(struct table *table, uint64_t address)
{
	uint64_t header = table->at, encodings = take_fixed(table, 4), rows, low = 0, high;

	take_encoded(table, encodings >> 8 & 0xff);
	high = take_encoded(table, encodings >> 16 & 0xff);
	rows = table->at;
	table->failed |= encodings >> 24 != INDEX_ENCODING || !high;
	while (high - low > 1 && !table->failed) {
		uint64_t middle = low + (high - low) / 2;

		table->at = rows + middle * INDEX_ROW_SIZE;
		*(header + take_encoded(table, INDEX_ENCODING) <= address ? &low : &high) = middle;
	}
	table->at = rows + low * INDEX_ROW_SIZE + 4;
	table->at = header + take_encoded(table, INDEX_ENCODING);
}

/* From the part that entries share: how they give addresses, and their tables. False if none has.
 */
static bool read_encodings(struct table common, unsigned int *of_code, unsigned int *of_table)
{
	char letters[8] = "";

	common.at += 4 + 4 + 1; /* its length, id and version */
	module_read(common.module, common.at, letters, sizeof(letters) - 1);
	common.at += strlen(letters) + 1;
	/* Two factors, the register of the return address, and the size of what follows. */
	for (int i = 0; i < 4; i++)
		take_leb(&common);
	for (const char *letter = letters; *letter; letter++) {
		if (*letter == 'P')
			take_encoded(&common, take_fixed(&common, 1));
		else if (*letter == 'L')
			*of_table = take_fixed(&common, 1);
		else if (*letter == 'R')
			*of_code = take_fixed(&common, 1);
	}
	return *letters == 'z' && strchr(letters, 'L') && !common.failed;
}

static uint64_t search_call_sites(struct table *table, uint64_t function, uint64_t address)
{
	unsigned int encoding = take_fixed(table, 1);
	uint64_t base = encoding == DW_EH_PE_omit ? function : take_encoded(table, encoding), end;

	if (take_fixed(table, 1) != DW_EH_PE_omit)
		take_leb(table); /* where its types are */
	encoding = take_fixed(table, 1);
	end = take_leb(table);
	for (end += table->at; table->at < end && !table->failed;) {
		uint64_t start = function + take_encoded(table, encoding);
		uint64_t size = take_encoded(table, encoding), pad = take_encoded(table, encoding);

		take_leb(table); /* its action */
		if (address - start < size)
			return pad && !table->failed ? base + pad : 0;
	}
	return 0;
}

uint64_t landing_pad_of(const struct module *module, uint64_t address)
{
	const GElf_Phdr *index = module_segment(module, PT_GNU_EH_FRAME);
	struct table table = { module, index ? module->bias + index->p_vaddr : 0, !index }, common;
	unsigned int of_code = DW_EH_PE_absptr, of_table = DW_EH_PE_absptr;
	uint64_t function, size;

	find_entry(&table, address);
	table.at += 4; /* its length */
	common = table;
	common.at -= take_fixed(&table, 4);
	if (table.failed || !read_encodings(common, &of_code, &of_table))
		return 0;
	function = take_encoded(&table, of_code);
	size = take_encoded(&table, of_code & FORMAT_BITS);
	take_leb(&table); /* the size of what follows */
	table.at = take_encoded(&table, of_table);
	return table.at && address - function < size ? search_call_sites(&table, function, address)
						     : 0;
}
