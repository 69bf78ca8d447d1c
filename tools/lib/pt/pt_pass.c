// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "pt/pt_pass.h"

struct pt_piece pass_take_segment(struct pt_piece *rest)
{
	size_t skipped = psb_begins(rest->bytes, rest->size) ? PSB_SIZE : 0;
	struct pt_piece segment = *rest;

	segment.size = skipped + psb_first(rest->bytes + skipped, rest->size - skipped);
	rest->bytes += segment.size;
	rest->size -= segment.size;
	return segment;
}

static void forget(struct pt_pass *pass)
{
	pass->stretches.count = pass->branches.count = 0;
}

/* The time may also have moved after the last branch of the piece before. */
static bool is_finely_timed(const struct pt_pass *pass, const struct pt_piece *segment)
{
	return pass->segment.finely_timed ||
	       (pass->state.enabled && pass->state.tsc != segment->context.tsc &&
		!psb_begins(segment->bytes, segment->size));
}

bool pass_parse(struct pt_pass *pass, const struct pt_pass_shared *shared,
		const struct pt_piece *segment, const struct pt_state *state)
{
	forget(pass);
	pass->state = *state;
	return shared->runs && !state->lost && !state->damaged &&
	       segment_parse(&pass->segment, shared->hardware, segment, state) &&
	       !(shared->timed && is_finely_timed(pass, segment));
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

	if (!pass->walk.weight)
		return PASS_DONE;
	added = tally_add(shared->tally, shared->view.space, pass->branches.at,
			  pass->branches.count, 1);
	forget(pass);
	return added ? PASS_DONE : PASS_NO_MEMORY;
}

static bool take_event(struct pt_pass *pass, struct pt_pass_shared *shared)
{
	const struct pt_event *event = &pass->segment.events.at[pass->stretches.count];
	struct pt_stretch stretch = { .runs_end = pass->walk.place.log - pass->log };
	struct pt_batch *batch = &shared->scratch;

	if (!pt_flow_take_event(shared->flow, &pass->state, &shared->view, event, batch))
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
	while (pass->stretches.count < pass->segment.events.count) {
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

	walk->place = (struct pt_place){ .tip = pass->segment.tips, .log = pass->log };
	walk->bits = pass->segment.bits;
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
	free(pass->segment.events.at);
}
