// SPDX-License-Identifier: GPL-2.0
/* Examines each location once. */
#include <fnmatch.h>
#include <stdlib.h>

#include "common/array.h"
#include "common/own_code.h"
#include "places.h"
#include "show/source_files.h"

#define MOST_STATEMENTS 32

static struct object *find_object(struct places *places, const char *path)
{
	struct object *object = places->objects;

	while (object && object->path != path)
		object = object->next;
	if (object)
		return object;
	object = calloc(1, sizeof(*object));
	if (!object)
		return NULL;
	object->path = path;
	object->in_scope =
		places->scope == SCOPE_OWN ? !is_system_object(path) : !is_runtime_object(path);
	object->next = places->objects;
	return places->objects = object;
}

static bool is_rust_library(const char *function)
{
	return !fnmatch("?(<)@(core|alloc|std)::*", function, FNM_EXTMATCH);
}

/* Goes outwards through the inlined calls, up to the first line that is in scope. */
static void find_line(struct places *places, struct place *place)
{
	const struct dstrace_location *location = place->location;
	const char *file = location->file, *inlined = NULL;
	unsigned int line = location->line;
	const struct dstrace_inlined *call;

	if (file && is_system_unit(location))
		return;
	call = file ? printer_inlined(&places->show->printer, location) : NULL;
	for (; call && file && is_system_source(file); call = call->outer) {
		inlined = call->function;
		place->call = call;
		file = call->call_line ? call->call_file : NULL;
		line = call->call_line;
	}
	/* rustc may give an instruction the line of the program, and the function of the library.
	 */
	while (call && is_rust_library(call->function))
		call = call->outer;
	place->function = call ? call->function : location->function;
	if (!file || is_system_source(file))
		return;
	/* Old ones put code that has no line on the first line of the crate. */
	if (line == 1 && place->function && is_rust_library(place->function))
		return;
	place->file = file;
	place->line = line;
	place->inlined = inlined;
	places->misjudged |= !place->object->has_lines && place->object->was_shown_bare;
	place->object->has_lines = true;
}

/* A function that has lines may lack one here and there, but not at its start. */
static bool is_bare(struct places *places, const struct dstrace_location *location,
		    const struct dstrace_space *space, uint64_t address)
{
	const struct dstrace_location *start;

	if (location->file || !location->function)
		return !location->file;
	start = dstrace_symbols_find(places->show->tracker.symbols, space,
				     address - location->function_offset);
	return start && !(start->file ? is_system_code(start) : is_system_function(start));
}

static bool find_passed(struct places *places, struct place *place)
{
	const struct dstrace_location *statement;
	struct place **end = &place->passed;

	for (size_t i = 0; i < MOST_STATEMENTS; i++) {
		struct place passed = { .object = place->object, .is_passed = true };

		if (dstrace_symbols_statement(places->show->tracker.symbols, place->location, i,
					      &statement, NULL))
			return false;
		if (!statement)
			break;
		passed.location = statement;
		passed.file = statement->file;
		passed.line = statement->line;
		if (places_share_line(&passed, place) || is_system_source(passed.file))
			continue;
		*end = malloc(sizeof(passed));
		if (!*end)
			return false;
		**end = passed;
		end = &(*end)->passed;
	}
	return true;
}

static void free_place(struct place *place)
{
	while (place) {
		struct place *next = place->passed;

		free(place);
		place = next;
	}
}

static bool examine(struct places *places, struct place *place, const struct dstrace_space *space,
		    uint64_t address)
{
	const struct dstrace_instruction *instruction;

	place->object = find_object(places, place->location->object);
	if (!place->object || !place->object->in_scope)
		return place->object;
	find_line(places, place);
	place->is_bare = is_bare(places, place->location, space, address);
	if (place->file && !find_passed(places, place))
		return false;
	/* Any other location is shared by many addresses. */
	if (!place->location->has_offset && !place->location->function)
		return true;
	instruction = dstrace_calls_instruction(places->show->tracker.calls, space, address);
	if (!instruction)
		return false;
	place->kind = instruction->kind;
	place->length = instruction->length;
	place->is_direct = instruction->target;
	place->distance = instruction->target - address;
	return true;
}

static struct place *add_place(struct places *places, const struct dstrace_location *location,
			       const struct dstrace_space *space, uint64_t address)
{
	struct place **by_index = array_grow(places->by_index, &places->room, location->index,
					     sizeof(struct place *));
	struct place *place = by_index ? calloc(1, sizeof(*place)) : NULL;

	places->by_index = by_index ?: places->by_index;
	if (!place)
		return NULL;
	place->location = location;
	if (examine(places, place, space, address))
		return by_index[location->index] = place;
	free_place(place);
	return NULL;
}

const struct place *places_find(struct places *places, const struct dstrace_space *space,
				uint64_t address)
{
	static const struct dstrace_location no_location;
	static struct object no_object;
	static const struct place nowhere = { .location = &no_location, .object = &no_object };
	const struct dstrace_location *location =
		dstrace_symbols_find(places->show->tracker.symbols, space, address);
	const struct place *place = NULL;

	if (location && location->index < places->room)
		place = places->by_index[location->index];
	if (location && !place)
		place = add_place(places, location, space, address);
	if (place)
		return place;
	places->show->printer.out.failure = ENOMEM;
	return &nowhere;
}

bool places_share_line(const struct place *a, const struct place *b)
{
	return a->line == b->line &&
	       (a->file == b->file || (a->file && b->file && !strcmp(a->file, b->file)));
}

const char *place_text(const struct place *place, struct show *show)
{
	struct dstrace_symbols *symbols = show->tracker.symbols;
	static bool lacked_text;
	const char *text;

	if (!place->file)
		return NULL;
	/* Where one source is missing most are, and a warning for each would fill the screen. */
	cli_mute_warnings(lacked_text);
	text = place->call
		       ? source_files_call(&show->sources, symbols, place->location, place->call)
		       : source_files_line(&show->sources, symbols, place->location);
	cli_mute_warnings(false);
	lacked_text |= !text;
	return text;
}

void places_free(struct places *places)
{
	for (size_t i = 0; i < places->room; i++)
		free_place(places->by_index[i]);
	free(places->by_index);
	while (places->objects) {
		struct object *next = places->objects->next;

		free(places->objects);
		places->objects = next;
	}
}
