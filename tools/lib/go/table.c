// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Linkers may merge the table into another section, and a program may hold other Go programs as
 * data. So the table is found as the runtime finds it: through the module's record, which lies
 * among the variables and begins with the table's address.
 */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/search.h"
#include "go/table.h"

#define HEADER_START 8 /* of its words, after the magic number and two sizes */

/* Words of the module's record: before Go 1.16, and from then on. */
#define OLD_MODULE_INDEX 3
#define MODULE_NAMES	 1
#define MODULE_FIRST_PC	 20
#define MODULE_TEXT	 22

static const uint32_t magic_numbers[] = {
	[GO_1_2] = 0xfffffffb,
	[GO_1_16] = 0xfffffffa,
	[GO_1_18] = 0xfffffff0,
	[GO_1_20] = 0xfffffff1,
};

static uint64_t word_of(const struct go_table *table, struct go_bytes bytes, uint64_t index)
{
	return go_number(bytes, index * table->memory->word, table->memory->word);
}

/* Go 1.18 replaced pointers with offsets. */
static unsigned int field_size(const struct go_table *table)
{
	return table->version >= GO_1_18 ? sizeof(uint32_t) : table->memory->word;
}

uint64_t go_table_address(const struct go_table *table, uint64_t index)
{
	return table->text +
	       go_number(table->index, 2 * index * field_size(table), field_size(table));
}

static bool read_version(struct go_table *table, struct go_bytes header)
{
	/* Two zeros, the size of the shortest instruction, and that of a pointer. */
	if (go_number(header, 4, 4) != (1 << 16 | table->memory->word << 24))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(magic_numbers); i++) {
		table->version = i;
		if (go_number(header, 0, 4) == magic_numbers[i])
			return true;
	}
	return false;
}

/* All offsets count from the header, and that of the files follows the index. */
static bool read_old_header(struct go_table *table, struct go_bytes header, uint64_t address)
{
	unsigned int word = table->memory->word;
	struct go_bytes files;

	if (table->module.size) {
		if (word_of(table, table->module, OLD_MODULE_INDEX) !=
		    address + HEADER_START + word)
			return false;
		header.size = MIN(header.size, word_of(table, table->module, 1));
	}
	table->index = go_skip(header, HEADER_START + word);
	table->records = table->names = table->paths = table->sequences = header;
	files = go_skip(header, go_number(table->index, (2 * table->count + 1) * word, 4));
	table->files = files;
	table->files.size = MIN(files.size, go_number(files, 0, 4) * sizeof(uint32_t));
	return true;
}

/* The header ends with the offsets of five parts, which follow each other. */
static bool read_new_header(struct go_table *table, struct go_bytes header, uint64_t address)
{
	struct go_bytes *parts[] = { &table->names, &table->files, &table->paths, &table->sequences,
				     &table->records };
	unsigned int first = table->version == GO_1_16 ? 2 : 3;
	struct go_bytes offsets = go_skip(header, HEADER_START + first * table->memory->word);

	if (word_of(table, table->module, MODULE_NAMES) != address + word_of(table, offsets, 0))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		*parts[i] = go_skip(header, word_of(table, offsets, i));
		if (i && parts[i]->size > parts[i - 1]->size)
			return false;
		if (i)
			parts[i - 1]->size -= parts[i]->size;
	}
	table->index = table->records;
	/* With cgo, Go's code is not the first in its section. The header may not say where it is.
	 */
	if (table->version >= GO_1_18)
		table->text = word_of(table, table->module, MODULE_TEXT);
	return word_of(table, table->module, MODULE_FIRST_PC) == go_table_address(table, 0);
}

static bool try_header(struct go_table *table, const struct go_memory *memory, uint64_t address,
		       struct go_bytes module)
{
	struct go_bytes header = go_bytes_at(memory, address);

	*table = (struct go_table){ .memory = memory, .module = module };
	if (!read_version(table, header))
		return false;
	table->count = go_number(header, HEADER_START, memory->word);
	return (table->version == GO_1_2 ? read_old_header : read_new_header)(table, header,
									      address) &&
	       table->count && table->count < table->index.size / field_size(table) / 2;
}

static bool has_sound_index(const struct go_table *table)
{
	uint64_t start = go_table_address(table, 0);
	const struct go_segment *code = go_segment_at(table->memory, start);

	for (uint64_t i = 0; i < table->count; i++) {
		if (go_table_address(table, i) > go_table_address(table, i + 1))
			return false;
	}
	/* The end may be rounded up. */
	return code && code->executable &&
	       go_table_address(table, table->count) - start <= code->bytes.size + 64;
}

bool go_table_find(struct go_table *table, const struct go_memory *memory, uint64_t section)
{
	for (size_t i = 0; i < memory->segments.count; i++) {
		const struct go_segment *segment = &memory->segments.at[i];
		struct go_bytes rest = go_skip(segment->bytes, -segment->address % memory->word);

		for (; segment->relocated && rest.size; rest = go_skip(rest, memory->word)) {
			uint64_t address = go_number(rest, 0, memory->word);

			if (address && try_header(table, memory, address, rest))
				return has_sound_index(table);
		}
	}
	/* Before Go 1.5 there is no module. */
	return section && try_header(table, memory, section, (struct go_bytes){ 0 }) &&
	       has_sound_index(table);
}

bool go_table_has_name(const struct go_table *table, uint32_t offset)
{
	/* The oldest tables have names among other things. */
	return go_number(table->names, offset, 1) &&
	       (table->version == GO_1_2 || !offset || !table->names.at[offset - 1]);
}

static uint32_t take_field(struct go_bytes *record)
{
	uint32_t field = go_number(*record, 0, sizeof(field));

	*record = go_skip(*record, sizeof(field));
	return field;
}

bool go_table_function(const struct go_table *table, uint64_t index, struct go_function *function)
{
	unsigned int size = field_size(table);
	struct go_bytes record =
		go_skip(table->records, go_number(table->index, (2 * index + 1) * size, size));

	*function = (struct go_function){ .start = go_table_address(table, index) };
	function->room = go_table_address(table, index + 1) - function->start;
	if (table->text + go_number(record, 0, size) != function->start)
		return false;
	record = go_skip(record, size);
	function->name = take_field(&record);
	/* Three fields about its frame. */
	record = go_skip(record, 3 * sizeof(uint32_t));
	function->file_sequence = take_field(&record);
	function->line_sequence = take_field(&record);
	function->extra_sequences = take_field(&record);
	if (table->version >= GO_1_16)
		function->first_file = take_field(&record);
	if (table->version >= GO_1_20)
		function->line = take_field(&record);
	function->extra_data = take_field(&record) >> 24;
	function->extras = record;
	return go_table_has_name(table, function->name);
}

const char *go_table_path(const struct go_table *table, const struct go_function *function,
			  int32_t file)
{
	uint64_t at = ((uint64_t)function->first_file + file) * sizeof(uint32_t);
	struct go_bytes path = go_skip(table->paths, go_number(table->files, at, sizeof(uint32_t)));

	/* In the oldest tables, the count takes the place of file 0. */
	if (file < (table->version == GO_1_2) || at >= table->files.size || !path.size ||
	    !*path.at || !memchr(path.at, '\0', MIN(path.size, PATH_MAX)))
		return NULL;
	return (const char *)path.at;
}

/* Seven bits to a byte, the lowest first. */
static bool take_varying(struct go_bytes *bytes, uint32_t *number)
{
	*number = 0;
	for (unsigned int shift = 0; shift < 32 && bytes->size; shift += 7) {
		uint32_t byte = *bytes->at;

		*bytes = go_skip(*bytes, 1);
		*number |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

/* Each element is a change of the value, with its sign in the lowest bit, and a length. */
int go_table_sequence(const struct go_table *table, const struct go_function *function,
		      uint32_t offset, go_sequence *sequence)
{
	struct go_bytes bytes = go_skip(table->sequences, offset);
	struct go_value now = { 0, -1 };
	uint32_t change, length;

	sequence->count = 0;
	while (offset && now.end < function->room) {
		if (!take_varying(&bytes, &change))
			return -EBADMSG;
		if (!change && now.end)
			break;
		if (!take_varying(&bytes, &length) || length > function->room - now.end)
			return -EBADMSG;
		if (!length)
			break;
		now.value = (int32_t)((uint32_t)now.value + ((change >> 1) ^ -(change & 1)));
		now.end += length;
		if (!array_add(sequence, now))
			return -ENOMEM;
	}
	return 0;
}

const struct go_value *go_sequence_at(const go_sequence *sequence, uint64_t offset)
{
	const struct go_value *passed = array_floor(sequence, offset);
	size_t index = passed ? passed + 1 - sequence->at : 0;

	return index < sequence->count ? &sequence->at[index] : NULL;
}
