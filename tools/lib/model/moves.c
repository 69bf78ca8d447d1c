// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/param.h>

#include "base/search.h"
#include "model/moves.h"

/* Over a recording. Each costs a look at every space. */
#define MOST_HOLES 1024

/* Some of a space that is mapped. */
struct piece {
	uint64_t start;
	uint64_t end;
	const struct dstrace_space *mapping;
};

/* Moves @piece on to the next that begins below @limit. */
static bool next_piece(const struct dstrace_space *space, uint64_t limit, struct piece *piece)
{
	while (piece->end < limit) {
		const struct dstrace_space *next = space_above(space, piece->end);

		piece->start = piece->end;
		piece->end = next ? MIN(next->start, limit) : limit;
		piece->mapping = space_find(space, piece->start);
		if (piece->mapping)
			return true;
	}
	return false;
}

static struct dstrace_space boundary_at(const struct dstrace_space *mapping, uint64_t address)
{
	return (struct dstrace_space){ .start = address,
				       .object = mapping->object,
				       .offset = mapping->offset + (address - mapping->start) };
}

static bool is_same_file(const struct dstrace_space *old, const struct mapping *mapping)
{
	return !mapping->unmaps && !strcmp(old->object->path, mapping->path) &&
	       old->offset - old->start == mapping->offset - mapping->start;
}

/* A memfd, or a file of hugetlbfs as a rule, that may itself hold moved text. */
static bool is_stand_in(const struct dstrace_space *mapping)
{
	return mapping->move && strstr(mapping->object->path, " (deleted)");
}

/* The text may be unmapped, or made writable memory, well before its copy can run. */
static bool keep_displaced(struct machine *machine, pid_t pid, const struct mapping *mapping,
			   const struct dstrace_space *before)
{
	for (struct piece old = { .end = mapping->start };
	     next_piece(before, mapping->end, &old);) {
		const struct dstrace_space *kept = table_get(&machine->displaced_by_pid, pid);
		const struct dstrace_space *known = space_find(kept, old.start);
		struct dstrace_space text = boundary_at(old.mapping, old.start);

		if (text.object->kind != OBJECT_FILE || !text.object->runs ||
		    is_stand_in(old.mapping) || is_same_file(&text, mapping))
			continue;
		if (known && known == space_find(kept, old.end - 1) &&
		    known->object == text.object &&
		    boundary_at(known, old.start).offset == text.offset)
			continue;
		kept = space_map(&machine->arena, kept, old.start, old.end, text.object,
				 text.offset);
		if (!kept || !table_put(&machine->displaced_by_pid, pid, (void *)kept))
			return false;
	}
	return true;
}

/* A file that is used as memory has no build id, unless the ELF header was copied too. */
static bool may_be_copy(const struct mapping *mapping, const struct object *text)
{
	if (mapping->kind != OBJECT_FILE)
		return mapping->kind == OBJECT_ANONYMOUS;
	return strcmp(mapping->path, text->path) != 0 &&
	       (!mapping->build_id.size || build_id_equal(&mapping->build_id, &text->build_id));
}

static bool add_move(struct machine *machine, const struct move *given,
		     const struct dstrace_space **space)
{
	struct move *move = arena_alloc(&machine->arena, sizeof(*move));

	if (!move || !array_add(&machine->moves, move))
		return false;
	*move = *given;
	*space = space_map(&machine->arena, *space, move->memory.start, move->end,
			   move->memory.object, move->memory.offset);
	/* No other space has this boundary yet. */
	if (*space)
		((struct dstrace_space *)space_find(*space, move->memory.start))->move = move;
	return *space;
}

bool moves_note(struct machine *machine, uint64_t position, pid_t pid,
		const struct mapping *mapping, const struct dstrace_space *before,
		const struct dstrace_space **after)
{
	const struct dstrace_space *displaced, *memory = space_find(*after, mapping->start);

	if (!keep_displaced(machine, pid, mapping, before))
		return false;
	if (!memory || !mapping->runs)
		return true;
	displaced = table_get(&machine->displaced_by_pid, pid);
	for (struct piece text = { .end = mapping->start };
	     machine->mappings < MACHINE_MOST_MAPPINGS &&
	     next_piece(displaced, mapping->end, &text);) {
		if (!may_be_copy(mapping, text.mapping->object))
			continue;
		machine->mappings++;
		if (!add_move(machine,
			      &(struct move){ position, pid, MOVE_OPEN, text.end,
					      boundary_at(memory, text.start),
					      .file = boundary_at(text.mapping, text.start) },
			      after))
			return false;
	}
	return true;
}

bool moves_inherit(struct machine *machine, pid_t pid, pid_t parent)
{
	void *displaced = parent == -1 ? NULL : table_get(&machine->displaced_by_pid, parent);

	table_take(&machine->displaced_by_pid, pid);
	return !displaced || table_put(&machine->displaced_by_pid, pid, displaced);
}

static struct move_hole *find_hole(const struct move *move, uint64_t address)
{
	for (size_t i = 0; i < move->holes.count; i++) {
		if (address - move->holes.at[i].address < CODE_PAGE_SIZE)
			return &move->holes.at[i];
	}
	return NULL;
}

bool move_has_hole(const struct move *move, uint64_t address)
{
	return find_hole(move, address);
}

bool move_add_hole(struct move *move, uint64_t address, uint64_t since)
{
	struct move_hole *known = find_hole(move, address);

	if (known)
		known->since = MIN(known->since, since);
	else if (move->holes.count == MOVE_MOST_HOLES)
		move->state = MOVE_REFUSED;
	else
		return array_add(&move->holes,
				 ((struct move_hole){ address - address % CODE_PAGE_SIZE, since }));
	return true;
}

/* A process needs a change of its own at the position of a hole. */
static bool split_history(history_t *history, uint64_t position)
{
	const struct change *before = array_floor(history, position);
	size_t index = before - history->at;

	if (before->position == position)
		return true;
	if (!array_add(history, (struct change){ 0 }))
		return false;
	memmove(&history->at[index + 1], &history->at[index],
		(history->count - 1 - index) * sizeof(*history->at));
	history->at[index + 1].position = position;
	history->at[index + 1].begins = false;
	return true;
}

static bool has_move_at(const struct change *change, const struct move *move, uint64_t address)
{
	const struct dstrace_space *mapping = change ? space_find(change->value, address) : NULL;

	return mapping && mapping->move == move;
}

/* In every process, since a child may have inherited the page. */
static bool cut_hole(struct machine *machine, history_t *history, const struct move *move,
		     const struct move_hole *hole)
{
	struct dstrace_space page =
		boundary_at(&move->memory, MAX(hole->address, move->memory.start));
	uint64_t end = MIN(hole->address + CODE_PAGE_SIZE, move->end);

	if (has_move_at(array_floor(history, hole->since), move, page.start) &&
	    !split_history(history, hole->since))
		return false;
	for (size_t i = history->count; i-- && history->at[i].position >= hole->since;) {
		struct change *change = &history->at[i];
		const struct dstrace_space *space;

		if (!has_move_at(change, move, page.start))
			continue;
		space = space_map(&machine->arena, change->value, page.start, end, page.object,
				  page.offset);
		if (!space)
			return false;
		change->value = space;
	}
	return true;
}

static bool cut_holes(struct machine *machine, const struct move *move)
{
	for (size_t i = 0; move->holes.count && i < machine->spaces_by_pid.room; i++) {
		history_t *history = machine->spaces_by_pid.slots[i].value;

		for (size_t j = 0; history && j < move->holes.count; j++) {
			if (!cut_hole(machine, history, move, &move->holes.at[j]))
				return false;
		}
	}
	return true;
}

/* Spaces share most of their boundaries, so @seen has those that are done. */
/* NOLINTNEXTLINE(misc-no-recursion): the tree is balanced */
static bool give_files(struct dstrace_space *space, struct piece range, struct table *seen)
{
	if (!space || table_get(seen, (uintptr_t)space))
		return true;
	if (space->move && space->move->state == MOVE_PROVEN) {
		space->object = space->move->file.object;
		space->offset = boundary_at(&space->move->file, space->start).offset;
	}
	return table_put(seen, (uintptr_t)space, space) &&
	       (space->start <= range.start || give_files(space->lower, range, seen)) &&
	       (space->start >= range.end || give_files(space->higher, range, seen));
}

static bool give_all_files(struct machine *machine, struct piece range)
{
	struct table seen = { 0 };
	bool done = true;

	for (size_t i = 0; range.end && i < machine->spaces_by_pid.room; i++) {
		const history_t *history = machine->spaces_by_pid.slots[i].value;

		for (size_t j = 0; history && done && j < history->count; j++)
			done = give_files((void *)history->at[j].value, range, &seen);
	}
	free(seen.slots);
	return done;
}

bool moves_settle(struct machine *machine)
{
	struct piece range = { .start = UINT64_MAX };
	size_t holes = 0;

	for (size_t i = 0; i < machine->moves.count; i++) {
		struct move *move = machine->moves.at[i];

		if (move->state == MOVE_PROVEN && holes + move->holes.count > MOST_HOLES)
			move->state = MOVE_REFUSED;
		if (move->state != MOVE_PROVEN)
			continue;
		holes += move->holes.count;
		if (!cut_holes(machine, move))
			return false;
		range.start = MIN(range.start, move->memory.start);
		range.end = MAX(range.end, move->end);
	}
	if (!give_all_files(machine, range))
		return false;
	for (size_t i = 0; i < machine->moves.count; i++) {
		if (machine->moves.at[i]->state == MOVE_PROVEN)
			machine->moves.at[i]->state = MOVE_SETTLED;
	}
	return true;
}

void moves_free(struct machine *machine)
{
	for (size_t i = 0; i < machine->moves.count; i++) {
		free(machine->moves.at[i]->holes.at);
		free(machine->moves.at[i]->witnesses.at);
	}
	free(machine->moves.at);
	free(machine->displaced_by_pid.slots);
}
