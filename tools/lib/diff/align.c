// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Two threads part where they decide otherwise in code that both builds have, or else where they
 * go to different lines. Edited lines are no difference in themselves.
 */
#include <sys/param.h>

#include "base/error.h"
#include "base/search.h"
#include "diff/align.h"
#include "diff/reorder.h"
#include "symbols/demangle.h"
#include "symbols/symbols.h"

#define MOST_DECISIONS 256 /* that are searched for a partner */

/* In this file, a step that is absent has no file. */
struct row {
	struct diff_step steps[2];
};

struct alignment {
	struct diff_scope *scopes;
	struct arena *arena;
	struct dstrace_diff_pair *pair;
	struct steps steps[2];
	struct agreement agreement;
	struct row *recent; /* a ring */
	size_t room;
	uint64_t rows;
	struct row last, common, edits;
	struct diff_step first_passed;
	int first_passed_side;
	bool no_memory;
};

static const struct dstrace_location *locate_address(struct alignment *alignment, int side,
						     const struct diff_step *step, uint64_t address)
{
	const struct dstrace_location *location =
		dstrace_symbols_find(alignment->scopes[side].run.symbols, step->space, address);

	alignment->no_memory |= !location;
	return location;
}

/* An address has one location, but may begin several statements, of several functions. */
static const struct dstrace_location *locate(struct alignment *alignment, int side,
					     const struct diff_step *step)
{
	const struct dstrace_location *location =
		step && step->file ? locate_address(alignment, side, step, step->address) : NULL;
	const struct statement *statement = location ? step->statement : NULL;
	const struct heading *heading;
	struct symbol_place *place;

	if (!statement)
		return location;
	place = arena_alloc(alignment->arena, sizeof(*place));
	alignment->no_memory |= !place;
	if (!place)
		return location;
	*place = *place_of(location);
	place->source = NULL;
	place->location.line = statement->line;
	place->location.file = statement->source->path;
	place->location.directory = NULL;
	heading = array_floor(&statement->source->headings, statement->line);
	if (heading && !statement->unoptimised && location->symbol &&
	    function_stem(heading->name) != function_stem(location->symbol)) {
		place->location.symbol = heading->name;
		place->location.function = demangle(alignment->arena, heading->name, true);
		place->location.short_name = demangle(alignment->arena, heading->name, false);
		place->location.function_offset = 0;
		place->location.part = place->location.whole_symbol = NULL;
		place->location.part_offset = 0;
	}
	return &place->location;
}

static struct dstrace_diff_line locate_row(struct alignment *alignment, const struct row *row)
{
	return (struct dstrace_diff_line){ { locate(alignment, 0, &row->steps[0]),
					     locate(alignment, 1, &row->steps[1]) } };
}

static void take_edit(struct alignment *alignment, int side, const struct diff_step *step)
{
	struct row *row = &alignment->recent[alignment->rows++ % alignment->room];

	row->steps[side] = alignment->last.steps[side] = alignment->edits.steps[side] = *step;
	row->steps[!side].file = NULL;
	alignment->steps[side].head++;
}

static void take_common(struct alignment *alignment, const struct diff_step *const heads[2])
{
	struct agreement *agreement = &alignment->agreement;

	for (int i = 0; i < 2; i++)
		alignment->steps[i].head++;
	if (heads[0]->kind == STEP_DECISION)
		return;
	alignment->pair->common++;
	alignment->last = alignment->common = (struct row){ { *heads[0], *heads[1] } };
	alignment->recent[alignment->rows++ % alignment->room] = alignment->common;
	memmove(agreement->ids + 1, agreement->ids, (NEARBY - 1) * sizeof(*agreement->ids));
	agreement->ids[0] = heads[0]->id;
	for (int i = 0; i < 2; i++)
		agreement->addresses[i] = heads[i]->address;
}

static bool is_decision(const struct diff_step *step)
{
	return step && step->kind == STEP_DECISION;
}

/* One thread is in a function that the other has inlined, so its decisions have no partners. */
static void drop_decision(struct alignment *alignment, const struct diff_step *const heads[2])
{
	int side = !is_decision(heads[0]);

	if (!side && is_decision(heads[1])) {
		uint64_t wanted = heads[0]->id;
		const struct diff_step *step;

		for (size_t i = 1; i < MOST_DECISIONS && !side &&
				   is_decision(step = steps_peek(&alignment->steps[1], i));
		     i++)
			side = step->id == wanted;
	}
	alignment->steps[side].head++;
}

static bool pass_over(struct alignment *alignment, const struct diff_step *const heads[2])
{
	int side = heads[0]->in_both && !heads[1]->in_both;
	struct diff_step step = *heads[side];

	if (!step.exact && !step.in_both)
		alignment->steps[side].head++;
	else if (!pass_reordering(alignment->steps, &alignment->agreement))
		return false;
	if (!alignment->pair->passed_over++) {
		alignment->first_passed = step;
		alignment->first_passed_side = side;
	}
	return true;
}

/* False once the threads have parted or ended. */
static bool advance(struct alignment *alignment)
{
	const struct diff_step *const heads[2] = { steps_peek(&alignment->steps[0], 0),
						   steps_peek(&alignment->steps[1], 0) };
	const struct diff_step *a = heads[0], *b = heads[1];

	for (int i = 0; i < 2; i++) {
		if (heads[i] && heads[i]->kind == STEP_EDIT && heads[!i]) {
			take_edit(alignment, i, heads[i]);
			return true;
		}
	}
	if (!a || !b)
		return false;
	if (a->kind == b->kind && a->id == b->id) {
		if (a->outcome && b->outcome && a->outcome != b->outcome)
			return false;
		take_common(alignment, heads);
	} else if (is_decision(a) || is_decision(b)) {
		drop_decision(alignment, heads);
	} else {
		return pass_over(alignment, heads);
	}
	return true;
}

static void name_context(struct alignment *alignment)
{
	size_t count = MIN(alignment->rows, alignment->room - 1);
	struct dstrace_diff_line *lines =
		arena_alloc(alignment->arena, (count + 1) * sizeof(*lines));

	alignment->no_memory |= !lines;
	if (!lines)
		return;
	for (size_t i = 0; i < count; i++)
		lines[i] = locate_row(
			alignment,
			&alignment->recent[(alignment->rows - count + i) % alignment->room]);
	alignment->pair->lines = lines;
	alignment->pair->line_count = count;
}

/* The next line says more than the target of a branch, unless both threads have the same. */
static void name_targets(struct alignment *alignment, const struct row *fork)
{
	const struct diff_step *next[2];

	for (int i = 0; i < 2; i++) {
		size_t index = 0;

		while (is_decision(next[i] = steps_peek(&alignment->steps[i], index)) &&
		       index < MOST_DECISIONS)
			index++;
	}
	for (int i = 0; i < 2; i++) {
		const struct diff_step *step = &fork->steps[i];
		bool by_line =
			next[i] && next[i]->statement && !(next[!i] && next[!i]->id == next[i]->id);

		alignment->pair->sides[i].goes_to =
			by_line ? locate(alignment, i, next[i])
				: locate_address(alignment, i, step, step->target);
	}
}

static void name_parting(struct alignment *alignment, const struct row *heads)
{
	const struct diff_step *a = &heads->steps[0], *b = &heads->steps[1];
	const struct diff_step *last = alignment->last.steps;
	struct dstrace_diff_pair *pair = alignment->pair;

	name_context(alignment);
	if (a->file && b->file && is_decision(a)) {
		pair->forks = locate_row(alignment, heads);
		name_targets(alignment, heads);
	} else {
		bool in_edit = last[0].kind == STEP_EDIT && last[1].kind == STEP_EDIT;

		pair->forks =
			locate_row(alignment, in_edit ? &alignment->last : &alignment->common);
		for (int i = 0; i < 2; i++)
			pair->sides[i].goes_to = locate(alignment, i, &heads->steps[i]);
		pair->inexact = a->file && b->file && !(a->exact && b->exact);
	}
	pair->fork = pair->forks.at[0];
	pair->object = (a->file ?: b->file)->shown.path;
}

static void conclude(struct alignment *alignment, uint64_t *time)
{
	struct dstrace_diff_pair *pair = alignment->pair;
	struct row heads = { 0 };
	int going = 0;

	for (int i = 0; i < 2; i++) {
		const struct diff_step *head = steps_peek(&alignment->steps[i], 0);
		const struct past *past = head ? &head->past : &alignment->steps[i].path.past;

		pair->sides[i].gaps = past->gaps;
		pair->sides[i].handlers = past->handlers;
		pair->thread_names[i] = past->thread_name;
		pair->doubts[i] = past->doubts;
		*time = past->time;
		if (head)
			heads.steps[i] = *head;
		going += head != NULL;
	}
	pair->edits = locate_row(alignment, &alignment->edits);
	pair->first_passed =
		locate(alignment, alignment->first_passed_side, &alignment->first_passed);
	if (!going)
		return;
	name_parting(alignment, &heads);
	pair->outcome = going == 2 ? DSTRACE_DIFF_PARTED : DSTRACE_DIFF_PREFIX;
	if (!pair->sides[0].thread || !pair->sides[1].thread) {
		pair->outcome = DSTRACE_DIFF_UNPAIRED;
		*time = UINT64_MAX;
	}
}

int align_threads(struct diff_scope scopes[2], struct arena *arena, struct dstrace_diff_pair *pair,
		  uint64_t *time, struct dstrace_error *error)
{
	struct alignment alignment = { .scopes = scopes,
				       .arena = arena,
				       .pair = pair,
				       .room = scopes->files->options->keep + 1 };
	struct steps *steps = alignment.steps;
	int err;

	alignment.recent = calloc(alignment.room, sizeof(*alignment.recent));
	err = alignment.recent ? 0 : dstrace_no_memory(error);
	for (int i = 0; i < 2 && !err; i++) {
		steps[i].error = error;
		err = path_open(&steps[i].path, &scopes[i], pair->sides[i].thread, error);
	}
	if (!err) {
		while (advance(&alignment))
			continue;
		conclude(&alignment, time);
		err = steps[0].err ?: steps[1].err;
	}
	steps_close(&steps[0]);
	steps_close(&steps[1]);
	free(alignment.recent);
	return !err && alignment.no_memory ? dstrace_no_memory(error) : err;
}
