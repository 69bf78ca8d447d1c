// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Each place in an object is looked up once, whichever processes ran it and
 * wherever they had it mapped. A small cache of recent addresses comes first.
 */
#include "symbols/symbols.h"
#include "base/error.h"
#include "base/search.h"
#include "model/kernel_code.h"
#include "perf_read/trace.h"
#include "symbols/demangle.h"
#include "symbols/inlined.h"
#include "symbols/jit_names.h"
#include "symbols/kallsyms.h"
#include "symbols/sources.h"
#include "symbols/split.h"
#include "symbols/variables.h"

#define RECENT_BITS 14

/* What has been found in one object. */
struct findings {
	struct image image;
	struct table locations;		   /* by offset; in the kernel, by address */
	struct dstrace_location *nameless; /* for each address that has no offset and no function */
};

/* The code that one process has compiled. */
struct jit {
	struct functions functions;
	struct table locations; /* by address */
};

struct names {
	const char *full;
	const char *brief;
};

struct recent {
	uint64_t address;
	const struct dstrace_space *space;
	const struct dstrace_location *location;
};

struct dstrace_symbols {
	const struct dstrace_trace *trace;
	struct dstrace_symbols_options options;
	struct arena arena;
	struct table findings; /* by the index of the object */
	size_t locations;
	bool told_of_unproven;
	struct dstrace_location *unmapped;
	struct dstrace_location *somewhere_in_kernel;
	bool kallsyms_read;
	struct functions kallsyms;
	struct table names;	     /* by the address of the symbol's name */
	struct table owners;	     /* by space: the slot of its process in the machine */
	struct table jits;	     /* by pid */
	struct table data_files;     /* of variables_find() */
	struct table data_locations; /* by the index of the object, above the address in it */
	struct table sources;	     /* of sources_find() */
	struct table inlined_units;  /* of inlined_entries() */
	struct recent recent[1 << RECENT_BITS];
};

static void warn(const struct dstrace_symbols *symbols, const struct dstrace_error *problem)
{
	if (problem->code && symbols->options.warn)
		symbols->options.warn(symbols->options.context, problem->message);
}

static struct dstrace_location *new_location(struct dstrace_symbols *symbols, const char *object)
{
	struct dstrace_location *location =
		arena_alloc(&symbols->arena, sizeof(struct symbol_place));

	if (location) {
		location->size = sizeof(*location);
		location->index = symbols->locations++;
		location->object = object;
	}
	return location;
}

/* NULL if there is no memory. */
static const struct names *names_of(struct dstrace_symbols *symbols,
				    const struct function *function)
{
	struct names *names = table_get(&symbols->names, (uintptr_t)function->name);

	if (!names) {
		names = arena_alloc(&symbols->arena, sizeof(*names));
		if (!names)
			return NULL;
		names->full = demangle(&symbols->arena, function->name, true);
		names->brief = demangle(&symbols->arena, function->name, false);
		if (!names->full || !names->brief ||
		    !table_put(&symbols->names, (uintptr_t)function->name, names))
			return NULL;
	}
	return names;
}

/* @function is one of @functions. False if there is no memory. */
static bool name_location(struct dstrace_symbols *symbols, struct dstrace_location *location,
			  const struct functions *functions, const struct function *function,
			  uint64_t address)
{
	const struct function *whole = functions_whole(functions, function);
	const struct names *names = names_of(symbols, whole), *own = names_of(symbols, function);

	if (!names || !own)
		return false;
	if (whole != function) {
		location->part = own->full;
		location->whole_symbol = whole->name;
		if (!function->whole_in_doubt)
			location->part_offset = (int64_t)(function->start - whole->start);
	}
	location->symbol = function->name;
	location->function = names->full;
	location->short_name = names->brief;
	location->function_offset = address - function->start;
	return true;
}

static int read_kallsyms(struct dstrace_symbols *symbols, struct dstrace_error *error)
{
	int err;

	if (symbols->kallsyms_read)
		return 0;
	symbols->kallsyms_read = true;
	err = functions_add_kallsyms(&symbols->kallsyms, &symbols->trace->machine);
	if (err)
		return dstrace_fail(
			error, err,
			"the kernel's symbols in %s are damaged. Its code is shown as addresses.",
			symbols->trace->records.name);
	return 0;
}

static struct findings *open_findings(struct dstrace_symbols *symbols, const struct object *object)
{
	struct findings *findings = arena_alloc(&symbols->arena, sizeof(*findings));
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	const struct dstrace_trace *trace = symbols->trace;
	int err = 0;

	if (!findings)
		return NULL;
	findings->nameless = new_location(symbols, object->path);
	if (!findings->nameless || !table_put(&symbols->findings, object->index, findings))
		return NULL;
	findings->image.options = &symbols->options;
	if (object->kind == OBJECT_FILE || object->kind == OBJECT_VDSO)
		err = image_open(&findings->image, object, &trace->machine, &error);
	else if (object->kind == OBJECT_KERNEL)
		err = read_kallsyms(symbols, &error);
	if (err)
		image_close(&findings->image);
	if (err == -ENOMEM)
		return NULL;
	/* Where one file has none, most have none. */
	if (findings->image.file.unproven && !symbols->told_of_unproven)
		dstrace_describe(
			&error, -ESTALE,
			"the recording has no build id of %s, so its names may be of another build; likewise for any other such file. perf records them with --buildid-mmap.",
			object->path);
	symbols->told_of_unproven |= findings->image.file.unproven;
	warn(symbols, &error);
	return findings;
}

static const struct dstrace_location *find_in_image(struct dstrace_symbols *symbols,
						    struct findings *findings, uint64_t offset)
{
	struct dstrace_location *location = table_get(&findings->locations, offset);
	const struct function *function;
	uint64_t address;

	if (location)
		return location;
	location = new_location(symbols, findings->nameless->object);
	if (!location || !table_put(&findings->locations, offset, location))
		return NULL;
	location->has_offset = true;
	location->offset = offset;
	if (!image_address(&findings->image, offset, &address))
		return location;
	place_of(location)->image = &findings->image;
	place_of(location)->address = address;
	location->file = lines_find(&findings->image.lines, address, &location->line);
	if (location->file)
		location->directory = lines_directory(&findings->image.lines, address);
	function = functions_find(&findings->image.functions, address);
	if (function &&
	    !name_location(symbols, location, &findings->image.functions, function, address))
		return NULL;
	return location;
}

/* Kernel symbols have no sizes, so one counts only if it lies in the same mapping. */
static const struct dstrace_location *find_in_kernel(struct dstrace_symbols *symbols,
						     struct findings *findings,
						     const struct dstrace_space *mapping,
						     uint64_t address)
{
	struct dstrace_location *location = table_get(&findings->locations, address);
	struct function generated = { .start = mapping->start - mapping->offset,
				      .name = mapping->object->symbol };
	const struct function *function;

	if (location)
		return location;
	function = generated.name ? &generated : functions_find(&symbols->kallsyms, address);
	if (!function || (generated.name ? !*generated.name : function->start < mapping->start))
		return findings->nameless;
	location = new_location(symbols, findings->nameless->object);
	if (!location || !table_put(&findings->locations, address, location))
		return NULL;
	return name_location(symbols, location, &symbols->kallsyms, function, address) ? location
										       : NULL;
}

/* A forked child has its parent's space until it maps something, and so its parent's names. */
static bool find_owners(struct dstrace_symbols *symbols)
{
	const struct table *processes = &symbols->trace->machine.spaces_by_pid;

	for (size_t i = 0; i < processes->room; i++) {
		const history_t *spaces = processes->slots[i].value;

		for (size_t j = 0; spaces && j < spaces->count; j++) {
			uintptr_t space = (uintptr_t)spaces->at[j].value;

			if ((j || !table_get(&symbols->owners, space)) &&
			    !table_put(&symbols->owners, space, &processes->slots[i]))
				return false;
		}
	}
	return true;
}

static struct jit *open_jit(struct dstrace_symbols *symbols, uint64_t pid)
{
	struct jit *jit = arena_alloc(&symbols->arena, sizeof(*jit));
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	int err;

	if (!jit || !table_put(&symbols->jits, pid, jit))
		return NULL;
	err = functions_add_jit(&jit->functions, &symbols->trace->machine, pid, &error);
	if (err == -ENOMEM)
		return NULL;
	warn(symbols, &error);
	return jit;
}

static const struct dstrace_location *find_in_jit(struct dstrace_symbols *symbols,
						  struct findings *findings,
						  const struct dstrace_space *space,
						  uint64_t address)
{
	const struct table_slot *owner;
	struct dstrace_location *location;
	const struct function *function;
	struct jit *jit;

	if (!symbols->owners.count && !find_owners(symbols))
		return NULL;
	owner = table_get(&symbols->owners, (uintptr_t)space);
	if (!owner)
		return findings->nameless;
	jit = table_get(&symbols->jits, owner->key) ?: open_jit(symbols, owner->key);
	if (!jit)
		return NULL;
	location = table_get(&jit->locations, address);
	if (location)
		return location;
	function = functions_find(&jit->functions, address);
	if (!function)
		return findings->nameless;
	location = new_location(symbols, "[jit]");
	if (!location || !table_put(&jit->locations, address, location))
		return NULL;
	return name_location(symbols, location, &jit->functions, function, address) ? location
										    : NULL;
}

static const struct dstrace_location *find(struct dstrace_symbols *symbols,
					   const struct dstrace_space *space, uint64_t address)
{
	const struct dstrace_space *kernel = kernel_code_space(&symbols->trace->machine, &space);
	const struct dstrace_space *mapping = space_find(space, address);
	struct findings *findings;

	if (!mapping)
		mapping = space_find(kernel, address);
	if (!mapping)
		return is_kernel_address(address) ? symbols->somewhere_in_kernel
						  : symbols->unmapped;
	findings = table_get(&symbols->findings, mapping->object->index);
	if (!findings)
		findings = open_findings(symbols, mapping->object);
	if (!findings)
		return NULL;
	if (mapping->object->kind == OBJECT_ANONYMOUS)
		return find_in_jit(symbols, findings, space, address);
	if (mapping->object->kind == OBJECT_KERNEL)
		return find_in_kernel(symbols, findings, mapping, address);
	return find_in_image(symbols, findings, mapping->offset + (address - mapping->start));
}

const struct dstrace_location *dstrace_symbols_find(struct dstrace_symbols *symbols,
						    const struct dstrace_space *space,
						    uint64_t address)
{
	struct recent *recent =
		&symbols->recent[(address ^ address >> RECENT_BITS) % ARRAY_SIZE(symbols->recent)];

	if (recent->address != address || recent->space != space || !recent->location)
		*recent = (struct recent){ address, space, find(symbols, space, address) };
	return recent->location;
}

/* An address of a user's ELF file has at most this many. */
#define ADDRESS_BITS 40

const struct dstrace_location *dstrace_symbols_find_data(struct dstrace_symbols *symbols,
							 const struct dstrace_space *space,
							 uint64_t address)
{
	const struct dstrace_space *mapping = space_find(space, address);
	struct variable variable = { .object = mapping ? mapping->object : NULL };
	struct dstrace_location *location;
	uint64_t key;

	if (is_kernel_address(address))
		return symbols->somewhere_in_kernel;
	if (variables_find(&symbols->data_files, &symbols->trace->machine, space, address,
			   &variable) < 0)
		return NULL;
	if (!variable.object)
		return symbols->unmapped;
	key = (uint64_t)variable.object->index << ADDRESS_BITS ^ variable.address;
	location = table_get(&symbols->data_locations, key);
	if (location)
		return location;
	location = new_location(symbols, variable.object->path);
	if (!location || !table_put(&symbols->data_locations, key, location))
		return NULL;
	location->function = location->symbol = location->short_name = variable.name;
	location->function_offset = variable.offset;
	return location;
}

int dstrace_symbols_inlined(struct dstrace_symbols *symbols,
			    const struct dstrace_location *location,
			    const struct dstrace_inlined **innermost, struct dstrace_error *error)
{
	struct symbol_place *place = place_of(location);

	*innermost = NULL;
	if (place->image && !place->inlined_known &&
	    !inlined_find(&place->image->lines, place->address, &symbols->arena, &place->inlined))
		return dstrace_no_memory(error);
	place->inlined_known = true;
	*innermost = place->inlined;
	return 0;
}

int dstrace_symbols_statement(struct dstrace_symbols *symbols,
			      const struct dstrace_location *location, size_t index,
			      const struct dstrace_location **statement,
			      struct dstrace_error *error)
{
	const struct symbol_place *place = place_of(location);
	struct dstrace_location *found;
	unsigned int line;
	const char *file =
		place->image ? lines_statement(&place->image->lines, place->address, index, &line)
			     : NULL;

	*statement = NULL;
	if (!file)
		return 0;
	found = new_location(symbols, location->object);
	if (!found)
		return dstrace_no_memory(error);
	found->file = file;
	found->line = line;
	found->directory = lines_directory(&place->image->lines, place->address);
	place_of(found)->image = place->image;
	place_of(found)->address = place->address;
	place_of(found)->inlined_known = true;
	*statement = found;
	return 0;
}

int dstrace_symbols_inlined_after(struct dstrace_symbols *symbols,
				  const struct dstrace_location *location, uint64_t length,
				  size_t index, const struct dstrace_inlined **call,
				  struct dstrace_error *error)
{
	const struct symbol_place *place = place_of(location);
	const struct inlined_entry *entry;
	const inlined_entries_t *entries;
	size_t first;

	*call = NULL;
	if (!place->image || !place->address)
		return 0;
	entries = inlined_entries(&symbols->inlined_units, &place->image->lines, place->address,
				  &symbols->arena);
	if (!entries)
		return dstrace_no_memory(error);
	entry = array_floor(entries, place->address - 1);
	first = entry ? entry + 1 - entries->at : 0;
	if (index >= entries->count - first)
		return 0;
	entry = &entries->at[first + index];
	if (entry->address - place->address < length) {
		entry->call->entry_offset = location->offset + (entry->address - place->address);
		*call = entry->call;
	}
	return 0;
}

const struct dstrace_source *dstrace_symbols_source(struct dstrace_symbols *symbols,
						    const struct dstrace_location *location)
{
	struct dstrace_error warning = DSTRACE_ERROR_INIT;
	struct symbol_place *place = place_of(location);

	if (!place->source && location->file)
		place->source = sources_find(&symbols->sources, place->image, place->address,
					     location->file, &symbols->trace->machine, &warning);
	warn(symbols, &warning);
	return place->source;
}

const struct dstrace_source *dstrace_symbols_call_source(struct dstrace_symbols *symbols,
							 const struct dstrace_location *location,
							 const struct dstrace_inlined *call)
{
	struct dstrace_error warning = DSTRACE_ERROR_INIT;
	const struct symbol_place *place = place_of(location);
	const struct dstrace_source *source =
		sources_find(&symbols->sources, place->image, place->address, call->call_file,
			     &symbols->trace->machine, &warning);

	warn(symbols, &warning);
	return source;
}

const struct dstrace_trace *symbols_trace(const struct dstrace_symbols *symbols)
{
	return symbols->trace;
}

int dstrace_symbols_open(const struct dstrace_trace *trace,
			 const struct dstrace_symbols_options *options,
			 struct dstrace_symbols **result, struct dstrace_error *error)
{
	struct dstrace_symbols *symbols = calloc(1, sizeof(*symbols));
	int err;

	*result = NULL;
	if (!symbols)
		return dstrace_no_memory(error);
	symbols->trace = trace;
	symbols->unmapped = new_location(symbols, NULL);
	symbols->somewhere_in_kernel = new_location(symbols, "[kernel]");
	if (!symbols->unmapped || !symbols->somewhere_in_kernel)
		err = dstrace_no_memory(error);
	else
		err = dstrace_copy_struct(&symbols->options, sizeof(symbols->options), options,
					  error);
	if (err)
		dstrace_symbols_close(symbols);
	else
		*result = symbols;
	return err;
}

void dstrace_symbols_close(struct dstrace_symbols *symbols)
{
	if (!symbols)
		return;
	for (size_t i = 0; i < symbols->findings.room; i++) {
		struct findings *findings = symbols->findings.slots[i].value;

		if (findings) {
			image_close(&findings->image);
			free(findings->locations.slots);
		}
	}
	for (size_t i = 0; i < symbols->jits.room; i++) {
		struct jit *jit = symbols->jits.slots[i].value;

		if (jit) {
			functions_free(&jit->functions);
			free(jit->locations.slots);
		}
	}
	free(symbols->jits.slots);
	free(symbols->owners.slots);
	free(symbols->names.slots);
	free(symbols->findings.slots);
	functions_free(&symbols->kallsyms);
	sources_free(&symbols->sources);
	inlined_entries_free(&symbols->inlined_units);
	variables_free(&symbols->data_files);
	free(symbols->data_locations.slots);
	arena_free(&symbols->arena);
	free(symbols);
}
