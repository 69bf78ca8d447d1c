// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "pt/pt_pass.h"

static void forget(struct pt_pass *pass)
{
	pass->stretches.count = pass->branches.count = 0;
}

bool pass_parse(struct pt_pass *pass, const struct pt_pass_shared *shared,
		const struct pt_piece *piece, struct span_request request)
{
	request.hardware = shared->hardware;
	request.timed = shared->timed;
	forget(pass);
	if (!span_parse(&pass->span, piece, &request))
		return false;
	pass->state = *request.state;
	return true;
}

static enum pass_status fail(struct pt_pass *pass, const struct pt_pass_shared *shared)
{
	for (const uint32_t *number = pass->log; number < pass->walk.place.log; number++)
		runs_index(shared->runs)->runs[*number].count -= pass->walk.weight;
	forget(pass);
	return PASS_FAILED;
}

static enum pass_status finish(struct pt_pass *pass, const struct pt_pass_shared *shared)
{
	bool added;

	runs_note_walk(shared->runs, pass->walk.place.log - pass->log, pass->walk.place.position);
	if (!pass->walk.weight)
		return PASS_DONE;
	added = tally_add(shared->tally, shared->view.space, pass->branches.at,
			  pass->branches.count, 1);
	forget(pass);
	return added ? PASS_DONE : PASS_NO_MEMORY;
}

static bool take_event(struct pt_pass *pass, struct pt_pass_shared *shared)
{
	const struct span_event *next = &pass->span.events.at[pass->stretches.count];
	struct pt_stretch stretch = { .runs_end = pass->walk.place.log - pass->log };
	struct pt_batch *batch = &shared->scratch;

	/* A walk does not note these. */
	if (next->after_excursion) {
		pass->state.left_range = pass->state.filtered = true;
		pass->state.unsure_calls = 0;
	}
	if (!pt_flow_take_event(shared->flow, &pass->state, &shared->view, &next->event, batch))
		return false;
	for (size_t i = 0; i < batch->count; i++) {
		if (!array_add(&pass->branches, batch->branches[i]))
			return false;
	}
	stretch.tsc = batch->tsc;
	stretch.branches_end = pass->branches.count;
	pass->walk.place.tip++;
	return array_add(&pass->stretches, stretch);
}

static enum pass_status go_on(struct pt_pass *pass, struct pt_pass_shared *shared)
{
	while (pass->stretches.count < pass->span.events.count) {
		if (!pt_walk_is_at_event(&pass->walk))
			return pt_walk_begin(&pass->walk, shared->runs, &pass->state, &shared->view)
				       ? PASS_WALKS
				       : fail(pass, shared);
		if (!take_event(pass, shared))
			return fail(pass, shared);
	}
	return finish(pass, shared);
}

enum pass_status pass_begin(struct pt_pass *pass, struct pt_pass_shared *shared, bool counting)
{
	struct pt_walk *walk = &pass->walk;

	walk->place = (struct pt_place){ .tip = pass->span.tips, .log = pass->log };
	walk->bits = pass->span.bits;
	walk->log_end = pass->log + PASS_LOG_SIZE;
	walk->weight = counting;
	return go_on(pass, shared);
}

enum pass_status pass_resume(struct pt_pass *pass, struct pt_pass_shared *shared)
{
	if (!pt_walk_end(&pass->walk, &pass->state) || !take_event(pass, shared))
		return fail(pass, shared);
	return go_on(pass, shared);
}

void pass_release(struct pt_pass *pass)
{
	free(pass->stretches.at);
	free(pass->branches.at);
	free(pass->span.events.at);
}
