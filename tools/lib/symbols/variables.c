// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Most of .bss is anonymous memory that follows the file's last mapping. So a
 * variable is found from where its file was loaded, and not by a file offset.
 */
#include <errno.h>
#include <gelf.h>
#include <string.h>

#include "debug/debug_info.h"
#include "model/object_file.h"
#include "symbols/functions.h"
#include "symbols/variables.h"

/* The mappings and holes of one loaded file are fewer. */
#define MOST_BOUNDARIES 16

struct data_file {
	struct object_file file;
	struct functions variables;
};

/* Unlike space_find(), it finds holes too. */
static const struct dstrace_space *boundary_at(const struct dstrace_space *space, uint64_t address)
{
	const struct dstrace_space *found = NULL;

	while (space) {
		if (space->start <= address)
			found = space;
		space = space->start <= address ? space->higher : space->lower;
	}
	return found;
}

/* A file that was slow to read is another object in its first mappings than in its later ones. */
static bool is_same_file(const struct object *a, const struct object *b)
{
	return a == b || (a->kind == b->kind && !strcmp(a->path, b->path));
}

/* The lowest mapping of the file that is nearest below @address, or NULL. */
static const struct dstrace_space *first_mapping(const struct dstrace_space *space,
						 uint64_t address)
{
	const struct dstrace_space *at = boundary_at(space, address), *first = NULL;

	for (int i = 0; at && i < MOST_BOUNDARIES; i++) {
		if (first && at->object && !is_same_file(at->object, first->object))
			break;
		if (at->object && at->object->kind == OBJECT_FILE)
			first = at;
		at = at->start ? boundary_at(space, at->start - 1) : NULL;
	}
	return first;
}

/* A file that is missing or is no ELF file has no variables. False if there is no memory. */
static bool load(struct data_file *data, const struct object *object, const struct machine *machine)
{
	struct debug_search search;
	struct debug_info *debug;
	bool loaded;

	if (object_file_open(&data->file, object, machine, NULL))
		return true;
	search = object_debug_search(&data->file, object, machine);
	debug = debug_info_open(data->file.elf, &search);
	data->variables.of_data = true;
	loaded = debug;
	for (Elf *const *table = debug ? debug_info_symbols(debug) : NULL; loaded && *table;
	     table++)
		loaded = functions_add_symbols(&data->variables, *table);
	debug_info_close(debug);
	functions_sort(&data->variables);
	return loaded;
}

/* How far the file was moved. A page that two segments share tells that only if it is the first. */
static bool find_bias(Elf *elf, const struct dstrace_space *mapping, uint64_t *bias)
{
	bool found = false;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t moved =
			mapping->start - mapping->offset - (segment.p_vaddr - segment.p_offset);

		if (segment.p_type != PT_LOAD ||
		    mapping->offset >= segment.p_offset + segment.p_filesz)
			continue;
		if (found)
			return !mapping->offset || moved == *bias ||
			       segment.p_offset >= mapping->offset + CODE_PAGE_SIZE;
		*bias = moved;
		found = true;
	}
	return found;
}

int variables_find(struct table *files, const struct machine *machine,
		   const struct dstrace_space *space, uint64_t address, struct variable *found)
{
	const struct dstrace_space *mapping = first_mapping(space, address);
	const struct function *symbol;
	struct data_file *data;
	uint64_t bias = 0;

	if (!mapping)
		return 0;
	data = table_get(files, mapping->object->index);
	if (!data) {
		data = calloc(1, sizeof(*data));
		if (!data || !table_put(files, mapping->object->index, data)) {
			free(data);
			return -ENOMEM;
		}
		if (!load(data, mapping->object, machine))
			return -ENOMEM;
	}
	if (!data->file.elf || !find_bias(data->file.elf, mapping, &bias))
		return 0;
	address -= bias;
	symbol = functions_find(&data->variables, address);
	if (!symbol)
		return 0;
	*found = (struct variable){ mapping->object, symbol->name, address - symbol->start,
				    address };
	return 1;
}

void variables_free(struct table *files)
{
	for (size_t i = 0; i < files->room; i++) {
		struct data_file *data = files->slots[i].value;

		if (data) {
			functions_free(&data->variables);
			object_file_close(&data->file);
			free(data);
		}
	}
	free(files->slots);
}
