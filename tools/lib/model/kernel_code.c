// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "base/search.h"
#include "model/kernel_code.h"

#define NAME_LENGTH_MAX 511

static bool begins_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* What /proc/kallsyms has in the place of a module. */
static const char *owner_of(const char *name)
{
	if (begins_with(name, "bpf_"))
		return "[bpf]";
	if (begins_with(name, "ftrace_"))
		return "[__builtin__ftrace]";
	return begins_with(name, "kprobe_") ? "[__builtin__kprobes]" : "[kernel]";
}

static struct object *new_object(struct machine *machine, const char *name)
{
	struct object *object = arena_alloc(&machine->arena, sizeof(*object));

	if (!object)
		return NULL;
	*object = (struct object){
		.index = machine->objects++,
		.kind = OBJECT_KERNEL,
		.path = owner_of(name),
		.symbol = arena_string(&machine->arena, name, NAME_LENGTH_MAX),
	};
	return object->symbol ? object : NULL;
}

static bool is_named(const struct dstrace_space *mapping)
{
	return mapping && mapping->object && mapping->object->symbol && *mapping->object->symbol;
}

static bool is_live(const struct dstrace_space *mapping)
{
	return is_named(mapping) && !mapping->object->retired;
}

static bool put(struct machine *machine, const struct dstrace_space **space, uint64_t start,
		uint64_t end, const struct object *object)
{
	const struct dstrace_space *changed;

	if (!object || machine->mappings == MACHINE_MOST_MAPPINGS)
		return false;
	machine->mappings++;
	changed = space_map(&machine->arena, *space, start, end, object, 0);
	*space = changed ?: *space;
	return changed;
}

static bool end_era(struct machine *machine, uint64_t position)
{
	return array_add(&machine->kernel_eras,
			 ((struct kernel_era){ position, .space = machine->kernel }));
}

static const struct object *nameless(struct machine *machine)
{
	if (!machine->kernel_nameless)
		machine->kernel_nameless = new_object(machine, "");
	return machine->kernel_nameless;
}

bool kernel_code_load(struct machine *machine, uint64_t position, enum kernel_timing timing,
		      uint64_t start, uint64_t end)
{
	const struct dstrace_space *old = space_find(machine->kernel, start);

	if (old && old == space_find(machine->kernel, end - 1)) {
		/* A trampoline may be written after it has its name; a page of kprobes always is.
		 */
		if (is_live(old))
			return true;
		if (old->object == machine->kernel_nameless &&
		    (timing == KERNEL_DATED || !machine->kernel_eras.count))
			return true;
	}
	if (timing == KERNEL_DATED && !end_era(machine, position))
		return false;
	for (size_t i = 0; timing == KERNEL_EARLY && i < machine->kernel_eras.count; i++) {
		if (!put(machine, &machine->kernel_eras.at[i].space, start, end, nameless(machine)))
			return false;
	}
	return put(machine, &machine->kernel, start, end, nameless(machine));
}

/* perf gives a trampoline that was there before it a whole page, which it may share with others. */
static uint64_t clip(const struct dstrace_space *space, uint64_t start, uint64_t end)
{
	const struct dstrace_space *next = space_above(space, start);

	for (; next && next->start < end; next = space_above(space, next->start)) {
		if (is_live(next) && !next->offset)
			return next->start;
	}
	return end;
}

static bool is_disputed(const struct dstrace_space *space, uint64_t start, uint64_t end)
{
	const struct dstrace_space *at = space_find(space, start) ?: space_above(space, start);

	for (; at && at->start < end; at = space_above(space, at->start)) {
		/* The rest of a trampoline's page is no claim. */
		if (at->object && at->object->symbol && (!is_live(at) || at->start >= start))
			return true;
	}
	return false;
}

bool kernel_code_name(struct machine *machine, uint64_t position, enum kernel_timing timing,
		      uint64_t start, uint64_t end, const char *name)
{
	const struct dstrace_space *old = space_find(machine->kernel, start);

	if (!begins_with(name, "bpf_prog_"))
		end = clip(machine->kernel, start, end);
	if (is_named(old) && old->start == start && !old->offset &&
	    !strcmp(old->object->symbol, name) && old == space_find(machine->kernel, end - 1)) {
		((struct object *)old->object)->retired = false;
		return true;
	}
	if (timing == KERNEL_DATED && !end_era(machine, position))
		return false;
	if (!*name || (timing == KERNEL_UNDATED && is_disputed(machine->kernel, start, end)))
		return put(machine, &machine->kernel, start, end, nameless(machine));
	return put(machine, &machine->kernel, start, end, new_object(machine, name));
}

void kernel_code_retire(struct machine *machine, uint64_t start)
{
	const struct dstrace_space *mapping = space_find(machine->kernel, start);

	if (is_named(mapping))
		((struct object *)mapping->object)->retired = true;
}

bool kernel_code_forget(struct machine *machine, uint64_t position)
{
	const struct dstrace_space *known = machine->kernel, *next;

	for (const struct dstrace_space *at = space_above(known, 0); at; at = next) {
		next = space_above(known, at->start);
		if (next && is_named(at) &&
		    ((known == machine->kernel && !end_era(machine, position)) ||
		     !put(machine, &machine->kernel, at->start, next->start, nameless(machine))))
			return false;
	}
	return true;
}

/*
 * Names are asked for by space and address. So an earlier era is told by a boundary above all
 * others, which maps nothing and has the era's number, from 1, for an offset.
 */
bool kernel_code_date(struct machine *machine, uint64_t position,
		      const struct dstrace_space **space)
{
	const struct kernel_era *ended = array_floor(&machine->kernel_eras, position);
	size_t index = ended ? ended + 1 - machine->kernel_eras.at : 0;
	struct dstrace_space *dated;
	struct table *known;

	if (index == machine->kernel_eras.count)
		return true;
	known = &machine->kernel_eras.at[index].dated;
	dated = table_get(known, (uintptr_t)*space);
	if (!dated) {
		dated = arena_alloc(&machine->arena, sizeof(*dated));
		if (!dated || !table_put(known, (uintptr_t)*space, dated))
			return false;
		*dated = (struct dstrace_space){ .start = UINT64_MAX,
						 .offset = index + 1,
						 .lower = (struct dstrace_space *)*space };
	}
	*space = dated;
	return true;
}

const struct dstrace_space *kernel_code_space(const struct machine *machine,
					      const struct dstrace_space **space)
{
	const struct dstrace_space *top = *space;

	if (!top || top->start != UINT64_MAX || top->object ||
	    top->offset - 1 >= machine->kernel_eras.count)
		return machine->kernel;
	*space = top->lower;
	return machine->kernel_eras.at[top->offset - 1].space;
}
