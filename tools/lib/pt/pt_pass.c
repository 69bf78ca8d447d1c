// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "pt/pt_pass.h"
#include "pt/pt_events.h"

enum lane_status {
	LANE_WALKS,
	LANE_IDLE,
	LANE_FAILED,
};

static struct pt_lane *lane_of(struct pt_walk *walk)
{
	return (void *)((char *)walk - offsetof(struct pt_lane, walk));
}

static void move_lane(struct pt_pass *pass, struct pt_lane *lane, size_t event,
		      const struct pt_tip *before)
{
	lane->event = event;
	lane->walk.tip = before + 1;
	lane->walk.place = tip_place(tip_position(before->place), 0);
	pass->stretches.at[event].runs = lane->walk.log;
}

/* False if no leg is left. */
static bool take_leg(struct pt_pass *pass, struct pt_lane *lane)
{
	while (pass->scanned < pass->span.events.count) {
		const struct span_event *start = &pass->span.events.at[pass->scanned++];

		note_time(&pass->tsc, start->event.tsc);
		if (span_event_restarts(start)) {
			events_restart(&lane->state, &start->event, pass->tsc);
			move_lane(pass, lane, pass->scanned, start->tip);
			return true;
		}
	}
	return false;
}

static bool take_event(struct pt_pass *pass, struct pt_lane *lane)
{
	const struct span_event *next = &pass->span.events.at[lane->event];
	struct pt_stretch *stretch = &pass->stretches.at[lane->event];
	struct pt_batch *batch = &pass->scratch;

	/* A walk does not note these. */
	if (next->after_excursion) {
		lane->state.left_range = lane->state.filtered = true;
		lane->state.unsure_calls = 0;
	}
	if (!pt_flow_take_event(pass->flow, &lane->state, &pass->view, &next->event, batch))
		return false;
	stretch->tsc = batch->tsc;
	stretch->run_count = lane->walk.log - stretch->runs;
	stretch->first_branch = pass->branches.count;
	stretch->branch_count = batch->count;
	for (size_t i = 0; i < batch->count; i++) {
		if (!array_add(&pass->branches, batch->branches[i]))
			return false;
	}
	return true;
}

/* Moves @lane past the event that it has taken. False if it has nothing more to do. */
static bool leave_event(struct pt_pass *pass, struct pt_lane *lane)
{
	const struct span_event *taken = &pass->span.events.at[lane->event];

	if (lane->event + 1 == pass->span.events.count) {
		pass->state = lane->state;
		return false;
	}
	if (span_event_restarts(taken))
		return take_leg(pass, lane);
	move_lane(pass, lane, lane->event + 1, taken->tip);
	return true;
}

/* Takes events until it has to walk. With @arrived, a walk has just brought it to one. */
static enum lane_status go_on(struct pt_pass *pass, struct pt_lane *lane, bool arrived)
{
	if (arrived && !pt_walk_end(&lane->walk, &lane->state))
		return LANE_FAILED;
	while (pt_walk_is_at_event(&lane->walk)) {
		if (!take_event(pass, lane))
			return LANE_FAILED;
		if (!leave_event(pass, lane))
			return LANE_IDLE;
	}
	return pt_walk_begin(&lane->walk, &pass->span, pass->runs, &lane->state, &pass->view)
		       ? LANE_WALKS
		       : LANE_FAILED;
}

/* Both return a walk of the new ring, or NULL if that is empty. */

static struct pt_walk *join_ring(struct pt_walk *ring, struct pt_walk *walk)
{
	walk->next = ring ? ring->next : walk;
	if (ring)
		ring->next = walk;
	return walk;
}

static struct pt_walk *leave_ring(struct pt_walk *walk)
{
	struct pt_walk *before = walk;

	while (before->next != walk)
		before = before->next;
	before->next = walk->next;
	return before == walk ? NULL : before;
}

/* The first leg goes on from @state. */
static bool decode_legs(struct pt_pass *pass, const struct pt_state *state)
{
	struct pt_walk *ring = NULL;
	enum lane_status status;

	pass->scanned = 0;
	pass->tsc = state->tsc;
	for (struct pt_lane *lane = pass->lanes; lane < pass->lanes + PASS_LANES; lane++) {
		lane->walk.log = lane->log;
		lane->walk.log_end = lane->log + LANE_LOG_SIZE;
		if (lane == pass->lanes) {
			lane->state = *state;
			move_lane(pass, lane, 0, pass->span.tips);
		} else if (!take_leg(pass, lane)) {
			continue;
		}
		status = go_on(pass, lane, false);
		if (status == LANE_FAILED)
			return false;
		if (status == LANE_WALKS)
			ring = join_ring(ring, &lane->walk);
	}
	while (ring) {
		ring = pt_walk_on(ring, &pass->span, pass->runs);
		status = go_on(pass, lane_of(ring), true);
		if (status == LANE_FAILED)
			return false;
		if (status == LANE_IDLE)
			ring = leave_ring(ring);
	}
	return true;
}

static bool make_stretches(struct pt_pass *pass)
{
	while (pass->stretches.room < pass->span.events.count) {
		pass->stretches.count = pass->stretches.room;
		if (!array_add(&pass->stretches, (struct pt_stretch){ 0 }))
			return false;
	}
	return true;
}

enum pass_status pass_decode(struct pt_pass *pass, const struct pt_piece *piece,
			     struct span_request request, bool counting)
{
	const struct pt_span *span = &pass->span;
	size_t walked = 0;
	bool fits;

	request.hardware = pass->hardware;
	request.timed = pass->timed;
	pass->branches.count = 0;
	fits = span_parse(&pass->span, piece, &request) && make_stretches(pass) &&
	       decode_legs(pass, request.state);
	pass->stretches.count = fits && !counting ? span->events.count : 0;
	if (!fits)
		return PASS_FAILED;
	for (const struct pt_lane *lane = pass->lanes; lane < pass->lanes + PASS_LANES; lane++) {
		walked += lane->walk.log - lane->log;
		if (counting)
			runs_count(pass->runs, lane->log, lane->walk.log - lane->log);
	}
	runs_note_walk(pass->runs, walked,
		       tip_position(span->events.at[span->events.count - 1].tip->place));
	if (counting &&
	    !tally_add(pass->tally, pass->view.space, pass->branches.at, pass->branches.count, 1))
		return PASS_NO_MEMORY;
	return PASS_DONE;
}

void pass_release(struct pt_pass *pass)
{
	free(pass->stretches.at);
	free(pass->branches.at);
	free(pass->span.events.at);
}
