// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The flow decoder that asks libipt about each branch.
 *
 * It walks the code itself, because libipt's own walkers cannot go on in another
 * buffer and do not say whether a branch to the next instruction was taken. It
 * walks only while a packet lies ahead to prove that execution went on, and a
 * direct branch counts only once that packet has been found to fit.
 */
#include <errno.h>

#include "pt/pt_errata.h"
#include "pt/pt_events.h"
#include "pt/pt_flow.h"
#include "pt/pt_query.h"

/* In blocks. */
#define LONGEST_LOOP 64

struct pt_flow {
	struct blocks *blocks;
	struct code_view view;
	struct query query;
	struct pt_path path;
	struct pt_events events;
	bool ended;

	/* For erratum BDM64. */
	bool aborting;	       /* the held event is the abort of a transaction */
	struct block answered; /* the last that took a packet, if nothing else has happened since */
	size_t before_answer;  /* branches of the batch */
};

/* Whether direct jumps alone lead from @place back to it. No packet counts such rounds. */
static bool is_in_silent_loop(struct pt_flow *flow, uint64_t place)
{
	unsigned int bits = pt_state_bits(flow->path.state);
	uint64_t ip = place;

	for (unsigned int i = 0; i < LONGEST_LOOP; i++) {
		const struct block *block = blocks_find(flow->blocks, &flow->view, ip, bits);

		if (block && i && block->end >= BLOCK_GOES_ON && block->start <= place &&
		    place <= block->last)
			return true;
		if (!block || (block->end != BLOCK_JUMP && block->end != BLOCK_GOES_ON))
			break;
		ip = block->end == BLOCK_JUMP ? block->target : block->next;
	}
	return false;
}

static void add_event(struct pt_flow *flow, const struct pt_event *event)
{
	const struct pt_state *state = flow->path.state;
	uint64_t place;

	events_add(&flow->events, event);
	flow->events.in_loop = flow->events.holding && state->enabled && !state->lost &&
			       !flow->events.hardware->tells_rounds &&
			       events_interrupts_at(&flow->events, &place) &&
			       is_in_silent_loop(flow, place);
}

static void fetch_event(struct pt_flow *flow)
{
	struct pt_event event;

	flow->query.status = pt_qry_event(flow->query.decoder, &event, sizeof(event));
	if (flow->query.status < 0)
		return;
	/* libipt 2.0 gives a PTWRITE no time, and a mode one from before its TIP.PGE. */
	if (!event.has_tsc || event.type == ptev_exec_mode)
		event.tsc = query_time(&flow->query);
	flow->aborting |= event.type == ptev_tsx && event.variant.tsx.aborted;
	add_event(flow, &event);
}

/* False, with the status as it was, if something else comes next. */
static bool answered(struct pt_flow *flow, int status)
{
	if (status != -pte_bad_query && status != -pte_event_ignored)
		flow->query.status = status;
	if (status >= 0)
		path_note_time(&flow->path, query_time(&flow->query));
	return status >= 0;
}

static bool ask_taken(struct pt_flow *flow, int *taken)
{
	return answered(flow, query_taken(&flow->query, taken));
}

static bool ask_target(struct pt_flow *flow, uint64_t *target)
{
	return answered(flow, query_target(&flow->query, target)) &&
	       !(flow->query.status & pts_ip_suppressed);
}

/*
 * Passes over a packet whose branch is unknown. A TIP is no place to resume at,
 * since it may have been deferred past later TNT bits, unless it leaves the kernel.
 */
static void skip_packet(struct pt_flow *flow)
{
	struct pt_state *state = flow->path.state;
	uint64_t target;
	int status, taken;

	if (!state->lost)
		path_lose(&flow->path, DSTRACE_LOSS_MISMATCH, NULL);
	path_tell_loss(&flow->path);
	if (ask_taken(flow, &taken) || flow->query.status < 0)
		return;
	status = query_target(&flow->query, &target);
	flow->query.status = status;
	if (!answered(flow, status) || (status & pts_ip_suppressed))
		return;
	events_take_bits(&flow->events);
	if (state->lost == DSTRACE_LOSS_NO_CODE && is_kernel_address(state->ip) &&
	    !is_kernel_address(target) && !flow->path.batch->loss) {
		path_add_answer(&flow->path, 0, target, DSTRACE_BRANCH_FROM_HIDDEN);
		path_resume_at(&flow->path, target);
	}
}

/* The rest return false if the packets do not fit. */

static bool follow_indirect(struct pt_flow *flow, const struct block *block)
{
	uint64_t target;

	if (!ask_target(flow, &target))
		return false;
	if (block->end == BLOCK_INDIRECT_CALL)
		push_return(flow->path.state, block->next);
	events_take_bits(&flow->events);
	path_add_answer(&flow->path, block->last, target, 0);
	return true;
}

/* The hardware pops at every return, whether or not it compresses it. */
static bool follow_return(struct pt_flow *flow, const struct block *block)
{
	uint64_t target = top_return(flow->path.state);
	int taken;

	pop_return(flow->path.state);
	if (!ask_taken(flow, &taken))
		return flow->query.status >= 0 && follow_indirect(flow, block);
	if (!taken || !target)
		return false;
	path_add_answer(&flow->path, block->last, target, 0);
	return true;
}

static bool follow_conditional(struct pt_flow *flow, const struct block *block)
{
	int taken;

	if (!ask_taken(flow, &taken))
		return false;
	if (taken)
		path_add_answer(&flow->path, block->last, block->target, 0);
	else
		flow->path.state->ip = block->next;
	return true;
}

static bool follow_packet(struct pt_flow *flow, const struct block *block)
{
	bool fits;

	if (flow->events.holding)
		return false;
	flow->answered = *block;
	flow->before_answer = flow->path.batch->count;
	if (block->end == BLOCK_CONDITIONAL)
		fits = follow_conditional(flow, block);
	else if (block->end == BLOCK_RETURN)
		fits = follow_return(flow, block);
	else
		fits = follow_indirect(flow, block);
	if (fits)
		path_prove(&flow->path);
	return fits;
}

static bool follow_block(struct pt_flow *flow, const struct block *block)
{
	struct pt_path *path = &flow->path;

	if (flow->events.holding && events_take_in(&flow->events, block))
		return true;
	switch (block->end) {
	case BLOCK_NO_CODE:
		path_prove(path);
		path_lose(path, block->in_doubt ? DSTRACE_LOSS_REWRITTEN : DSTRACE_LOSS_NO_CODE,
			  block->missing);
		return true;
	case BLOCK_NO_INSTRUCTION:
		return false;
	case BLOCK_GOES_ON:
	case BLOCK_PTWRITE:
	case BLOCK_SETS_CR3:
		path->state->ip = block->next;
		return true;
	case BLOCK_JUMP:
	case BLOCK_CALL:
		if (block_calls_directly(block)) {
			push_return(path->state, block->next);
			path->calls++;
		}
		path_add(path, block->last, block->target, 0);
		return true;
	default:
		return follow_packet(flow, block);
	}
}

/*
 * By erratum BDM64, the packet of a branch may be wrong if a transaction aborts right after it.
 * Where the abort cannot be reached, its address is therefore where that branch went.
 */
static bool mend_aborted_branch(struct pt_flow *flow)
{
	const struct block *block = &flow->answered;
	struct pt_path *path = &flow->path;
	bool conditional = block->end == BLOCK_CONDITIONAL;
	uint64_t place;

	if (!flow->aborting || block->end == BLOCK_NO_CODE || !flow->events.holding ||
	    !events_interrupts_at(&flow->events, &place) ||
	    !(pt_errata_of(&flow->events.hardware->cpu) & ERRATUM_BDM64) ||
	    (conditional && place != block->target && place != block->next))
		return false;
	path->batch->count = flow->before_answer;
	for (; path->calls; path->calls--)
		pop_return(path->state);
	if (!conditional || place != block->next)
		path_add(path, block->last, place, 0);
	path_resume_at(path, place);
	return true;
}

static int walk(struct pt_flow *flow)
{
	struct pt_state *state = flow->path.state;
	const struct block *block =
		blocks_find(flow->blocks, &flow->view, state->ip, pt_state_bits(state));

	if (!block)
		return -ENOMEM;
	if ((path_is_looping(&flow->path) || !follow_block(flow, block)) &&
	    flow->query.status >= 0 && !mend_aborted_branch(flow))
		path_lose(&flow->path, DSTRACE_LOSS_MISMATCH, NULL);
	return 0;
}

/* Goes on at the next PSB, which begins a later segment. */
static void skip_damage(struct pt_flow *flow)
{
	struct pt_state *state = flow->path.state;

	path_lose(&flow->path, DSTRACE_LOSS_BAD_PACKET, NULL);
	state->enabled = false;
	state->damaged = true;
	flow->ended = true;
}

static void end_segment(struct pt_flow *flow)
{
	if (flow->query.damaged)
		skip_damage(flow);
	flow->path.batch->count = flow->path.proven;
	flow->ended = true;
}

static int approach_event(struct pt_flow *flow)
{
	int err = events_take(&flow->events) ? 0 : walk(flow);

	if (!flow->events.holding) {
		flow->aborting = false;
		flow->answered.end = BLOCK_NO_CODE;
	}
	return err;
}

static bool is_over(const struct pt_flow *flow)
{
	int status = flow->query.status;

	if (status < 0)
		return status == -pte_eos;
	return (status & pts_eos) && !(status & pts_event_pending) && !flow->events.holding;
}

static int advance(struct pt_flow *flow)
{
	int status = flow->query.status;

	if (is_over(flow)) {
		end_segment(flow);
	} else if (status < 0) {
		skip_damage(flow);
	} else if (flow->events.holding) {
		return approach_event(flow);
	} else if (status & pts_event_pending) {
		fetch_event(flow);
	} else if (flow->path.state->lost || !flow->path.state->enabled) {
		skip_packet(flow);
	} else {
		return walk(flow);
	}
	return 0;
}

static bool has_ending(const struct pt_batch *batch)
{
	return batch->loss || batch->has_ptwrite;
}

int pt_flow_next(struct pt_flow *flow, struct pt_batch *batch)
{
	struct pt_path *path = &flow->path;

	path_begin_batch(path, batch);
	flow->answered.end = BLOCK_NO_CODE;
	while (!flow->ended && !has_ending(batch) && batch->count < PT_BATCH_BRANCHES) {
		int err;

		/* The other half is for unproven branches, so that they can still be taken back. */
		if (!path->walked) {
			if (batch->count >= PT_BATCH_BRANCHES / 2 ||
			    (batch->count && path->state->tsc != batch->tsc))
				break;
			batch->tsc = path->state->tsc;
		}
		err = advance(flow);
		if (err)
			return err;
	}
	return batch->count || has_ending(batch);
}

static void reset(struct pt_flow *flow, struct pt_state *state, const struct code_view *view)
{
	flow->view = *view;
	flow->path = (struct pt_path){ .state = state };
	flow->events.holding = false;
	flow->events.next_bits = 0;
	flow->aborting = false;
	flow->ended = true;
}

bool pt_flow_take_event(struct pt_flow *flow, struct pt_state *state, const struct code_view *view,
			const struct pt_event *event, struct pt_batch *batch)
{
	reset(flow, state, view);
	flow->query.status = 0;
	add_event(flow, event);
	if (flow->events.in_loop)
		return false;
	path_begin_batch(&flow->path, batch);
	while (flow->events.holding && !events_take(&flow->events)) {
		if (walk(flow) || state->lost || batch->count >= PT_BATCH_BRANCHES / 2)
			return false;
	}
	return true;
}

int pt_flow_begin(struct pt_flow *flow, struct pt_state *state, const struct pt_piece *segment,
		  const struct code_view *view)
{
	reset(flow, state, view);
	flow->ended = !segment->size;
	state->damaged &= !psb_begins(segment->bytes, segment->size);
	flow->query.status = -pte_nosync;
	if (flow->ended || state->damaged)
		return 0;
	return query_open(&flow->query, flow->events.hardware, segment, state) ? 0 : -ENOMEM;
}

struct pt_flow *pt_flow_open(const struct pt_hardware *hardware, struct blocks *blocks)
{
	struct pt_flow *flow = malloc(sizeof(*flow));

	if (flow)
		*flow = (struct pt_flow){
			.blocks = blocks,
			.events = { hardware, &flow->path },
			.ended = true,
		};
	return flow;
}

void pt_flow_close(struct pt_flow *flow)
{
	if (!flow)
		return;
	query_close(&flow->query);
	free(flow);
}
