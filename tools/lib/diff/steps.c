// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Walks the straight code between each hop and the next, and notes the statements that begin there.
 */
#include <dstrace/moments.h>

#include "base/error.h"
#include "diff/steps.h"
#include "diff/texts.h"

#define MOST_SPENT 1024 /* steps before the head of the queue */

/* Straight code in one file. */
struct run {
	struct steps *steps;
	struct diff_step step; /* what its steps have in common */
	int side;
	struct rebuild *rebuild;       /* NULL if both runs have the same build */
	const struct routine *routine; /* or NULL */
	uint64_t bias;		       /* an address less this is the one that the build has */
};

static void add(struct run *run, const struct diff_step *step)
{
	if (!array_add(&run->steps->queue, *step))
		run->steps->err = dstrace_no_memory(run->steps->error);
}

/*
 * A statement with no instruction, at the target of a jump, may belong to the code before it. And
 * only unoptimised code marks where a line goes on after a call.
 */
static bool is_phantom(const struct run *run, const struct statement *statement)
{
	if (!statement->unoptimised)
		return statement->bare &&
		       statement->address + run->bias == run->steps->last.to.address;
	return statement > run->rebuild->builds[run->side].statements.at &&
	       statement[-1].source == statement->source && statement[-1].line == statement->line;
}

/* A line is one step, however many statements it has, until a loop comes back to one of them. */
static void add_statement(struct run *run, struct statement *statement)
{
	const struct source_line *line = rebuild_line(run->rebuild, run->side, statement);
	uint64_t *visit = &run->steps->path.scope->visits;
	struct diff_step step = run->step;

	if (!line) {
		run->steps->err = dstrace_no_memory(run->steps->error);
		return;
	}
	/* Whether a brace has code depends on inlining. */
	if (line->is_brace)
		return;
	step.id = line->id ?: (uintptr_t)line;
	if (step.id != run->steps->line || statement->visit == *visit) {
		++*visit;
		step.kind = line->id ? STEP_LINE : STEP_EDIT;
		step.address = statement->address + run->bias;
		step.statement = statement;
		step.phantom = is_phantom(run, statement);
		step.in_both = line->both_have_code;
		step.exact = statement->unoptimised && statement->source->same_options;
		add(run, &step);
	}
	run->steps->line = step.id;
	statement->visit = *visit;
}

static void add_statements(struct run *run, uint64_t first, uint64_t last)
{
	struct build *build = &run->rebuild->builds[run->side];

	for (size_t i = build_find_statement(build, first - run->bias);
	     i < build->statements.count && build->statements.at[i].address <= last - run->bias;
	     i++)
		add_statement(run, &build->statements.at[i]);
}

static uint64_t id_of(const struct run *run, uint64_t address)
{
	if (!run->rebuild)
		return hash_more((uintptr_t)run->step.file->build, address - run->bias);
	return hash_more(run->routine->shape, address - run->bias - run->routine->function->start);
}

static void add_decision(struct run *run, uint64_t address, uint64_t target, uint64_t outcome)
{
	struct diff_step step = run->step;

	if (run->rebuild && !(run->routine && run->routine->shape))
		return;
	step.kind = STEP_DECISION;
	step.id = id_of(run, address);
	step.address = address;
	step.target = target;
	step.outcome = outcome;
	add(run, &step);
}

/* Tells the targets of an indirect branch apart. 0 if that cannot be done. */
static uint64_t name_target(const struct run *run, const struct hop *hop)
{
	const struct function *function = run->routine ? run->routine->function : NULL;
	uint64_t address = hop->to.address;
	const struct dstrace_location *location;

	if (!hop->to.file->object)
		return 1;
	if (function && address - run->bias - function->start < function->end - function->start)
		return id_of(run, address);
	if (is_compared(&hop->to) && !hop->to.file->partner)
		return hash_more((uintptr_t)hop->to.file->build, hop->to.offset);
	location = dstrace_symbols_find(run->steps->path.scope->run.symbols, hop->space, address);
	return location && location->symbol ? function_stem(location->symbol) : 0;
}

static void add_entry(struct run *run, uint64_t id, uint64_t address)
{
	struct diff_step step = run->step;

	step.id = run->steps->line = id;
	step.address = address;
	step.exact = !run->rebuild;
	step.in_both = !run->rebuild || run->routine->in_both;
	add(run, &step);
}

/* False if nothing is known of the code at @start. */
static bool enter_build(struct run *run, const struct place *start)
{
	const struct image *image = &run->rebuild->builds[run->side].image;
	const struct function *function;
	uint64_t address;

	if (!image_address(image, start->offset, &address))
		return false;
	run->bias = start->address - address;
	function = functions_find(&image->functions, address);
	if (!function) {
		if (!rebuild_has_lines(run->rebuild))
			run->rebuild->doubts |= DSTRACE_DIFF_NO_NAMES;
		return false;
	}
	run->routine = rebuild_routine(run->rebuild, run->side, function);
	if (!run->routine) {
		run->steps->err = dstrace_no_memory(run->steps->error);
		return false;
	}
	/* A compiler splits functions as it likes. */
	if (!run->routine->has_lines && address == function->start && !function->is_part &&
	    !strstr(function->name, ".part."))
		add_entry(run, function_stem(function->name), start->address);
	return true;
}

/* From where the last hop led, up to @end. @hop leaves from there, or is NULL at a crash. */
static void walk(struct steps *steps, const struct place *start, uint64_t end,
		 const struct hop *hop)
{
	const struct diff_scope *scope = steps->path.scope;
	const struct hop *last = &steps->last, *now = hop ?: last;
	struct run run = {
		.steps = steps,
		.step = { .space = now->space, .file = start->file, .past = now->past },
		.side = scope->side,
		.rebuild = start->file->rebuild,
		.bias = start->address - start->offset,
	};

	if (run.rebuild && !enter_build(&run, start))
		return;
	if (!run.rebuild && start == &last->to &&
	    (last->from.file != start->file || is_stub(scope->files, &last->from)))
		add_entry(&run, id_of(&run, start->address), start->address);
	for (uint64_t at = start->address; at <= end;) {
		const struct block *found = scope_block(scope, now->space, at);
		struct block block = found ? *found : (struct block){ .end = BLOCK_NO_CODE };
		bool taken = hop && block.last == end;

		if (block.end == BLOCK_NO_CODE || block.end == BLOCK_NO_INSTRUCTION)
			return;
		if (run.routine && run.routine->has_lines)
			add_statements(&run, at, block.last < end ? block.last : end);
		if (block.end == BLOCK_CONDITIONAL && (taken || block.last < end))
			add_decision(&run, block.last, taken ? hop->to.address : block.next,
				     1 + taken);
		else if (taken &&
			 (block.end == BLOCK_INDIRECT_CALL || block.end == BLOCK_INDIRECT_JUMP))
			add_decision(&run, block.last, hop->to.address, name_target(&run, hop));
		at = block.next;
	}
}

static bool runs_on_to(const struct steps *steps, uint64_t address)
{
	const struct hop *last = &steps->last;
	const struct diff_scope *scope = steps->path.scope;

	return last->to.file && is_compared_source(scope->files, &last->to) &&
	       scope_leads_to(scope, last->space, last->to.address, address, false);
}

/* The lines between the last branch and a fault have run too. */
static void walk_to_crash(struct steps *steps)
{
	const struct dstrace_trace *trace = steps->path.scope->run.trace;
	const struct dstrace_moment *moment;

	for (size_t i = 0; (moment = dstrace_trace_moment(trace, i)); i++) {
		uint64_t ip = moment->registers[DSTRACE_REG_IP];

		if (moment->thread == steps->path.thread && moment->kind == DSTRACE_MOMENT_FATAL &&
		    moment->register_mask & 1 << DSTRACE_REG_IP && runs_on_to(steps, ip)) {
			walk(steps, &steps->last.to, ip, NULL);
			return;
		}
	}
}

static void read_hop(struct steps *steps)
{
	const struct hop *hop;

	steps->err = path_next(&steps->path, &hop, steps->error);
	steps->ended = !hop;
	if (!hop) {
		walk_to_crash(steps);
		return;
	}
	if (is_compared_source(steps->path.scope->files, &hop->from)) {
		bool joined = hop->from.file == steps->last.to.file &&
			      hop->past.gaps == steps->last.past.gaps &&
			      runs_on_to(steps, hop->from.address);

		walk(steps, joined ? &steps->last.to : &hop->from, hop->from.address, hop);
	}
	steps->last = *hop;
}

const struct diff_step *steps_peek(struct steps *steps, size_t index)
{
	if (steps->head > MOST_SPENT) {
		steps->queue.count -= steps->head;
		memmove(steps->queue.at, steps->queue.at + steps->head,
			steps->queue.count * sizeof(struct diff_step));
		steps->head = 0;
	}
	while (steps->head + index >= steps->queue.count && !steps->ended && !steps->err)
		read_hop(steps);
	return steps->head + index < steps->queue.count && !steps->err
		       ? &steps->queue.at[steps->head + index]
		       : NULL;
}

void steps_close(struct steps *steps)
{
	path_close(&steps->path);
	free(steps->queue.at);
}
