// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Our recordings of PT have copies of the pages that ran, and those are compared with the file.
 * Those of BTS and of branch stacks have only branches. There each branch from the memory must be
 * one that the file has at that address, and several must be direct ones with the very same target.
 */
#include <gelf.h>
#include <sys/param.h>

#include "base/error.h"
#include "cursor/moved_text.h"
#include "decode/blocks.h"
#include "model/moves.h"
#include "model/object_file.h"

/* So many equal bytes of a page, other than zeros, are a proof. */
#define ENOUGH_BYTES 16

#define LARGEST_TEXT   (1ULL << 31)
#define MOST_WITNESSES (16 * (size_t)MOVE_WITNESSES)

struct prover {
	struct dstrace_trace *trace;
	struct code *code;
	struct blocks *blocks;
	size_t undecided;
	bool no_memory;
};

static bool is_undecided(const struct move *move)
{
	return move && (move->state == MOVE_OPEN || move->state == MOVE_PROVEN);
}

static void add_hole(struct prover *prover, struct move *move, uint64_t address, uint64_t since)
{
	prover->no_memory |= !move_add_hole(move, address, since);
	/* Of one that is all holes, nothing is left to prove. */
	if (move->holes.count * CODE_PAGE_SIZE >= move->end - move->memory.start &&
	    !prover->trace->machine.needs_code)
		move->state = MOVE_REFUSED;
	prover->undecided -= move->state == MOVE_REFUSED;
}

/* Zeros are what has not been copied, or not yet. */
static void compare_page(struct prover *prover, struct move *move, const struct code_copy *copy,
			 uint64_t address, uint64_t since)
{
	uint8_t ours[CODE_PAGE_SIZE] = { 0 }, theirs[CODE_PAGE_SIZE] = { 0 };
	size_t equal = 0;

	/* The file may yet be found in a sysroot. */
	if (!code_bits(prover->code, &(struct code_view){ .space = &move->file }, address))
		return;
	code_read_page(prover->code, NULL, &move->file, address, theirs);
	if (!code_read_page(prover->code, copy, NULL, address, ours)) {
		add_hole(prover, move, address, since);
		return;
	}
	for (size_t i = 0; i < CODE_PAGE_SIZE; i++) {
		if (ours[i] && ours[i] != theirs[i]) {
			add_hole(prover, move, address, since);
			return;
		}
		equal += ours[i] != 0;
	}
	if (equal >= ENOUGH_BYTES)
		move->state = MOVE_PROVEN;
}

static struct move *move_at(const struct dstrace_space *space, uint64_t address)
{
	const struct dstrace_space *mapping = space_find(space, address);

	return mapping && is_undecided(mapping->move) ? mapping->move : NULL;
}

static void compare_version(void *context, const struct code_copy *copy)
{
	struct prover *prover = context;
	struct move *move =
		move_at(machine_space_at(&prover->trace->machine, copy->position, copy->pid),
			copy->address);

	if (move)
		compare_page(prover, move, copy, copy->address, copy->position);
}

/* These copies have no exact place in the trace, so a difference counts from the start. */
static void compare_copies(struct prover *prover, const struct table_slot *slot)
{
	uint64_t address = slot->key * CODE_PAGE_SIZE;

	for (const struct copied_page *page = slot->value; page; page = page->older) {
		const struct code_copy *copy = page->copy;
		struct move *move = move_at(
			machine_space_at(&prover->trace->machine, copy->position, copy->pid),
			address);

		if (move)
			compare_page(prover, move, copy, address, move->position);
	}
}

/* A page that is mapped anew with the same bytes is not copied again. */
static void compare_earlier(struct prover *prover, struct move *move)
{
	const struct versions *versions = &prover->trace->machine.versions;
	/* A damaged mapping can be of any size. */
	uint64_t size = MIN(move->end - move->memory.start, LARGEST_TEXT);

	if (versions->end_at_mappings || !versions->pages.count)
		return;
	for (uint64_t at = move->memory.start; at - move->memory.start < size && is_undecided(move);
	     at += CODE_PAGE_SIZE) {
		struct code_state state = versions_find(versions, move->position, move->pid, at);

		if (state.copy && state.certain)
			compare_page(prover, move, state.copy, at, move->position);
	}
}

static void prove_by_bytes(struct prover *prover)
{
	const struct machine *machine = &prover->trace->machine;

	for (size_t i = 0; i < machine->moves.count; i++)
		compare_earlier(prover, machine->moves.at[i]);
	versions_visit(&machine->versions, compare_version, prover);
	for (size_t i = 0; i < machine->copies_by_page.room; i++)
		compare_copies(prover, &machine->copies_by_page.slots[i]);
}

static void add_witness(struct prover *prover, struct move *move, uint64_t address)
{
	if (move->witnesses.count == MOST_WITNESSES)
		return;
	for (size_t i = 0; i < move->witnesses.count; i++) {
		if (move->witnesses.at[i] == address)
			return;
	}
	prover->no_memory |= !array_add(&move->witnesses, address);
}

static void check_branch(struct prover *prover, const struct dstrace_space *space,
			 const struct dstrace_branch *branch)
{
	struct move *move = move_at(space, branch->from);
	struct code_view view = { .space = move ? &move->file : NULL };
	const struct block *block;
	unsigned int bits;

	/* Any instruction can enter the kernel, or end a transaction. */
	if (!move || !branch->to || is_kernel_address(branch->to) ||
	    branch->flags & (DSTRACE_BRANCH_TO_HIDDEN | DSTRACE_BRANCH_ABORT))
		return;
	bits = code_bits(prover->code, &view, branch->from);
	block = bits ? blocks_find(prover->blocks, &view, branch->from, bits) : NULL;
	prover->no_memory |= bits && !block;
	if (!block || (block->last == branch->from && block_is_indirect(block)))
		return;
	if (block->last == branch->from && block_is_direct(block) && block->target == branch->to)
		add_witness(prover, move, branch->from);
	else
		add_hole(prover, move, branch->from, move->position);
}

static void count_witnesses(struct move *move)
{
	size_t count = 0;

	for (size_t i = 0; i < move->witnesses.count; i++)
		count += !move_has_hole(move, move->witnesses.at[i]);
	if (move->state == MOVE_OPEN && count >= MOVE_WITNESSES)
		move->state = MOVE_PROVEN;
}

/* Damage is left for the caller's own cursor to tell. */
static void prove_by_branches(struct prover *prover)
{
	const struct dstrace_cursor_options options = { .size = sizeof(options) };
	struct dstrace_trace *trace = prover->trace;
	struct dstrace_cursor *cursor = NULL;
	const struct dstrace_item *item;
	bool had_code = trace->code;
	int result = dstrace_cursor_open(trace, &options, &cursor, NULL) ?: 1;

	while (result > 0 && prover->undecided &&
	       (result = dstrace_cursor_next(cursor, &item, NULL)) > 0) {
		for (size_t i = 0; item->type == DSTRACE_ITEM_BRANCHES && i < item->count; i++)
			check_branch(prover, item->space, &item->branches[i]);
		for (size_t i = 0; i < item->branch_stack_count; i++)
			check_branch(prover, item->space, &item->branch_stack[i]);
	}
	dstrace_cursor_close(cursor);
	prover->no_memory |= result == -ENOMEM;
	/* It remembers the files that it has missed, and a sysroot may follow. */
	if (!had_code) {
		code_close(trace->code);
		trace->code = NULL;
	}
	for (size_t i = 0; i < trace->machine.moves.count; i++)
		count_witnesses(trace->machine.moves.at[i]);
}

/* A library that was loaded at the address of another is no copy of it. */
static bool is_library(struct table *known, const struct object *object,
		       const struct machine *machine)
{
	static bool answers[] = { false, true };
	bool *answer = table_get(known, object->index);
	struct object_file file;

	if (answer || object->kind != OBJECT_FILE)
		return answer && *answer;
	answer = &answers[!object_file_open(&file, object, machine, NULL) &&
			  elf_nextscn(file.elf, NULL)];
	object_file_close(&file);
	table_put(known, object->index, answer);
	return *answer;
}

static size_t count_undecided(const struct machine *machine)
{
	struct table libraries = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < machine->moves.count; i++) {
		struct move *move = machine->moves.at[i];

		if (is_undecided(move) && is_library(&libraries, move->memory.object, machine))
			move->state = MOVE_REFUSED;
		count += is_undecided(move);
	}
	free(libraries.slots);
	return count;
}

int moved_text_prove(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct machine *machine = &trace->machine;
	struct prover prover = { .trace = trace };

	if (trace->has_samples && !trace->info.branch_stacks)
		return 0;
	prover.undecided = count_undecided(machine);
	if (!prover.undecided)
		return 0;
	prover.code = code_open(machine, trace->records.fd);
	prover.blocks = prover.code ? blocks_open(prover.code) : NULL;
	if (prover.blocks)
		(machine->needs_code ? prove_by_bytes : prove_by_branches)(&prover);
	prover.no_memory |= !prover.blocks;
	free(prover.blocks);
	code_close(prover.code);
	if (prover.no_memory || !moves_settle(machine))
		return dstrace_no_memory(error);
	for (size_t i = 0; i < trace->moments.all.count; i++) {
		struct recorded_moment *each = trace->moments.all.at[i];

		each->moment.space = machine_space_at(machine, each->position, each->pid);
	}
	return 0;
}

int dstrace_trace_set_sysroot(struct dstrace_trace *trace, const char *path,
			      struct dstrace_error *error)
{
	return trace_set_sysroot(trace, path, error) ?: moved_text_prove(trace, error);
}
