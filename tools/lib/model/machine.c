// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <limits.h>

#include "base/search.h"
#include "model/machine.h"
#include "model/moves.h"

#define NAME_LENGTH_MAX 255

static const void *value_at(const history_t *history, uint64_t position)
{
	const struct change *change = history ? array_floor(history, position) : NULL;

	return change ? change->value : NULL;
}

static bool add_change(struct machine *machine, struct table *histories, pid_t id,
		       struct change change)
{
	history_t *history = table_get(histories, id);

	if (!history) {
		history = arena_alloc(&machine->arena, sizeof(*history));
		if (!history || !table_put(histories, id, history))
			return false;
	}
	return array_add(history, change);
}

static void free_histories(const struct table *histories)
{
	for (size_t i = 0; i < histories->room; i++) {
		const history_t *history = histories->slots[i].value;

		if (history)
			free(history->at);
	}
	free(histories->slots);
}

static struct recorded_task *add_task(struct machine *machine, uint64_t born, pid_t pid, pid_t tid)
{
	struct recorded_task *task = arena_alloc(&machine->arena, sizeof(*task));

	if (!task || machine->tasks.count == MACHINE_MOST_THREADS)
		return NULL;
	task->thread = (struct dstrace_thread){
		.size = sizeof(task->thread),
		.index = machine->tasks.count,
		.pid = pid,
		.tid = tid,
		.name = "",
	};
	task->born = born;
	if (!array_add(&machine->tasks, task) ||
	    !add_change(machine, &machine->tasks_by_tid, tid,
			(struct change){ born, .value = task }))
		return NULL;
	return task;
}

struct recorded_task *machine_task(struct machine *machine, pid_t pid, pid_t tid)
{
	struct recorded_task *task = machine_task_at(machine, UINT64_MAX, tid);

	if (!task)
		return add_task(machine, 0, pid, tid);
	if (task->thread.pid == -1)
		task->thread.pid = pid;
	return task;
}

static bool rename_task(struct recorded_task *task, uint64_t position, const char *name)
{
	task->thread.name = name;
	return array_add(&task->names, ((struct change){ position, .value = name }));
}

bool machine_name(struct machine *machine, uint64_t position, pid_t pid, pid_t tid,
		  const char *name)
{
	struct recorded_task *task = machine_task(machine, pid, tid);

	if (task && !strcmp(task->thread.name, name))
		return true;
	name = arena_string(&machine->arena, name, NAME_LENGTH_MAX);
	return task && name && rename_task(task, position, name);
}

bool machine_new_thread(struct machine *machine, uint64_t position, pid_t pid, pid_t tid,
			pid_t parent_tid)
{
	const struct recorded_task *parent = machine_task_at(machine, UINT64_MAX, parent_tid);
	struct recorded_task *task = add_task(machine, position, pid, tid);

	if (task && parent)
		task->creator = &parent->thread;
	return task && (!parent || rename_task(task, position, parent->thread.name));
}

bool machine_set_space(struct machine *machine, uint64_t position, pid_t pid,
		       const struct dstrace_space *space)
{
	return add_change(machine, &machine->spaces_by_pid, pid,
			  (struct change){ position, .value = space });
}

bool machine_begin_process(struct machine *machine, uint64_t position, pid_t pid,
			   const struct dstrace_space *space)
{
	return add_change(machine, &machine->spaces_by_pid, pid,
			  (struct change){ position, space, true }) &&
	       versions_restart(&machine->versions, position, pid);
}

bool machine_forget_mappings(struct machine *machine, uint64_t position, pid_t pid)
{
	if (pid != -1)
		return machine_set_space(machine, position, pid, NULL);
	for (size_t i = 0; i < machine->spaces_by_pid.room; i++) {
		history_t *history = machine->spaces_by_pid.slots[i].value;

		if (value_at(history, position) &&
		    !array_add(history, ((struct change){ position, .value = NULL })))
			return false;
	}
	return true;
}

static uint64_t hash_path(const char *path)
{
	uint64_t hash = 0;

	while (*path)
		hash = hash * 257 + (unsigned char)*path++;
	return hash;
}

/* perf makes up the mappings of a running process with no generation. A later one may tell it. */
static bool take_as_same(struct file_proof *known, const struct file_proof *proof)
{
	struct file_proof completed = *known;

	if (!known->noted && !known->generation)
		completed.generation = proof->generation;
	if (!file_proof_equal(&completed, proof))
		return false;
	*known = completed;
	return true;
}

static struct object *find_object(struct machine *machine, const struct mapping *mapping)
{
	uint64_t hash = hash_path(mapping->path);
	struct object *first = table_get(&machine->objects_by_hash, hash), *object;
	/* A copy of code belongs to one mapping. */
	bool unique = machine->needs_code && mapping->kind == OBJECT_ANONYMOUS;

	for (object = unique ? NULL : first; object; object = object->same_hash) {
		if (object->kind == mapping->kind && !strcmp(object->path, mapping->path) &&
		    object->patched == mapping->patched &&
		    build_id_equal(&object->build_id, &mapping->build_id) &&
		    take_as_same(&object->proof, &mapping->proof))
			return object;
	}
	object = arena_alloc(&machine->arena, sizeof(*object));
	if (!object)
		return NULL;
	*object = (struct object){
		.index = machine->objects++,
		.kind = mapping->kind,
		.path = arena_string(&machine->arena, mapping->path, PATH_MAX),
		.build_id = mapping->build_id,
		.proof = mapping->proof,
		.flat = mapping->flat,
		.writable = mapping->writable,
		.patched = mapping->patched,
		.same_hash = first,
	};
	return object->path && (unique || table_put(&machine->objects_by_hash, hash, object))
		       ? object
		       : NULL;
}

/* A private mapping that mprotect() has made writable is split from the rest for good. */
bool mapping_may_be_patched(const struct dstrace_space *space, const struct mapping *mapping)
{
	const struct dstrace_space *old = space_find(space, mapping->start);

	if (mapping->writable)
		return true;
	if (!old || strcmp(old->object->path, mapping->path) != 0 ||
	    old->offset - old->start != mapping->offset - mapping->start)
		return false;
	return old->object->patched || old->start < mapping->start;
}

bool machine_map(struct machine *machine, uint64_t position, pid_t pid,
		 const struct mapping *mapping)
{
	struct object *object = mapping->unmaps ? NULL : find_object(machine, mapping);
	bool kernel = mapping->kind == OBJECT_KERNEL;
	const struct dstrace_space *before, *space;

	if ((!object && !mapping->unmaps) || machine->mappings == MACHINE_MOST_MAPPINGS)
		return false;
	machine->mappings++;
	if (object)
		object->runs |= mapping->runs;
	before = kernel ? machine->kernel : machine_space_at(machine, position, pid);
	space = space_map(&machine->arena, before, mapping->start, mapping->end, object,
			  mapping->offset);
	if (!space)
		return false;
	if (kernel) {
		machine->kernel = space;
		return true;
	}
	return moves_note(machine, position, pid, mapping, before, &space) &&
	       machine_set_space(machine, position, pid, space) &&
	       (!machine->needs_code ||
		versions_map(&machine->versions, position, pid, mapping->start, mapping->end));
}

bool machine_map_dumped(struct machine *machine, const struct mapping *mapping)
{
	const struct object *object = find_object(machine, mapping);

	machine->dumped = object ? space_map(&machine->arena, machine->dumped, mapping->start,
					     mapping->end, object, mapping->offset)
				 : NULL;
	return machine->dumped;
}

bool machine_add_copy(struct machine *machine, const struct code_copy *given)
{
	const struct dstrace_space *space = machine_space_at(machine, given->position, given->pid);
	uint64_t last = (given->address + given->size - 1) / CODE_PAGE_SIZE;
	struct code_copy *copy = arena_alloc(&machine->arena, sizeof(*copy));

	if (!copy || !versions_note_change(&machine->versions, given->position))
		return false;
	*copy = *given;
	for (uint64_t page = copy->address / CODE_PAGE_SIZE; page <= last; page++) {
		const struct dstrace_space *mapping = space_find(space, page * CODE_PAGE_SIZE);
		struct copied_page *entry = arena_alloc(&machine->arena, sizeof(*entry));

		if (!entry)
			return false;
		*entry = (struct copied_page){ copy, mapping ? mapping->object : NULL,
					       table_get(&machine->copies_by_page, page) };
		if (!table_put(&machine->copies_by_page, page, entry))
			return false;
	}
	return true;
}

/*
 * Writable memory is copied after its code ran, so take the first copy after @position; it may have
 * been mapped anew by then. Other memory is copied when it is mapped, perhaps in a parent, so take
 * the last copy before @position, or failing that the first after it.
 */
const struct code_copy *machine_copy_at(const struct machine *machine, uint64_t position, pid_t pid,
					const struct object *object, uint64_t address)
{
	const struct copied_page *page =
		table_get(&machine->copies_by_page, address / CODE_PAGE_SIZE);
	bool writable = object && object->writable;
	const struct code_copy *found = NULL;

	for (; page; page = page->older) {
		const struct code_copy *copy = page->copy;

		if (address - copy->address >= copy->size ||
		    (writable ? copy->pid != pid : page->object != object))
			continue;
		if (copy->position < position)
			return writable ? found : copy;
		found = copy;
	}
	return found;
}

void machine_set_build_id(struct machine *machine, const char *path, const struct build_id *id)
{
	struct object *object = table_get(&machine->objects_by_hash, hash_path(path));

	for (; object; object = object->same_hash) {
		if (!object->build_id.size && !strcmp(object->path, path))
			object->build_id = *id;
	}
}

struct recorded_task *machine_task_at(const struct machine *machine, uint64_t position, pid_t tid)
{
	return (struct recorded_task *)value_at(table_get(&machine->tasks_by_tid, tid), position);
}

const struct dstrace_space *machine_space_at(const struct machine *machine, uint64_t position,
					     pid_t pid)
{
	return value_at(table_get(&machine->spaces_by_pid, pid), position);
}

const char *task_name_at(const struct recorded_task *task, uint64_t position)
{
	const char *name = value_at(&task->names, position);

	return name ? name : "";
}

void machine_clear(struct machine *machine)
{
	for (size_t i = 0; i < machine->tasks.count; i++) {
		free(machine->tasks.at[i]->names.at);
		free(machine->tasks.at[i]->tails.at);
	}
	for (size_t i = 0; i < machine->kernel_eras.count; i++)
		free(machine->kernel_eras.at[i].dated.slots);
	free(machine->kernel_eras.at);
	free(machine->tasks.at);
	free_histories(&machine->tasks_by_tid);
	free_histories(&machine->spaces_by_pid);
	free(machine->objects_by_hash.slots);
	free(machine->copies_by_page.slots);
	free(machine->vdso_images.at);
	free(machine->kallsyms.at);
	moves_free(machine);
	versions_free(&machine->versions);
	arena_free(&machine->arena);
	*machine =
		(struct machine){ .finder = machine->finder,
				  .needs_code = machine->needs_code,
				  .versions.end_at_mappings = machine->versions.end_at_mappings };
}
