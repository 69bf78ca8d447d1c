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

#include "decode/pt_flow.h"
#include "decode/pt_query.h"

/* The estimate of the time can fall back by about this many ticks at a timing packet. */
#define TSC_JITTER (1 << 20)

struct pt_flow {
	const struct pt_hardware *hardware;
	struct blocks *blocks;
	struct query query;
	struct pt_state *state;
	struct code_view view;
	bool ended;

	bool holding;
	struct pt_event event; /* waits for the walk to reach its place */
	uint8_t next_bits;     /* for after the next TIP, or 0 */

	struct pt_batch *batch;
	size_t proven; /* branches of the batch */
	bool has_late;
	struct dstrace_branch late; /* is for the next batch */

	/* Brent's search for a cycle, among the blocks since the last packet. */
	uint64_t walked;
	uint64_t landmark;
	unsigned int calls; /* among them */
};

static void push_return(struct pt_state *state, uint64_t address)
{
	state->returns[++state->top % PT_RETURN_STACK] = address;
	state->depth += state->depth < PT_RETURN_STACK;
}

/* 0 if there is none. */
static uint64_t top_return(const struct pt_state *state)
{
	return state->depth ? state->returns[state->top % PT_RETURN_STACK] : 0;
}

static void pop_return(struct pt_state *state)
{
	if (state->depth) {
		state->depth--;
		state->top--;
	}
}

static void add_branch(struct pt_flow *flow, uint64_t from, uint64_t to, uint64_t flags)
{
	flow->batch->branches[flow->batch->count++] = (struct dstrace_branch){ from, to, flags };
	flow->state->ip = to;
	flow->state->loss_told = false;
}

/* The branch that a packet tells of has the time of that packet, unlike those on the way. */
static void add_answer(struct pt_flow *flow, uint64_t from, uint64_t to, uint64_t flags)
{
	add_branch(flow, from, to, flags);
	if (flow->state->tsc == flow->batch->tsc)
		return;
	flow->has_late = flow->batch->count > 1;
	if (flow->has_late)
		flow->late = flow->batch->branches[--flow->batch->count];
	else
		flow->batch->tsc = flow->state->tsc;
}

static void note_time(struct pt_state *state, uint64_t tsc)
{
	if (tsc && state->tsc - tsc > TSC_JITTER)
		state->tsc = tsc;
}

/* A packet has fitted the walk so far. */
static void prove(struct pt_flow *flow)
{
	flow->proven = flow->batch->count;
	flow->walked = flow->calls = 0;
	flow->state->paged = false;
}

static void tell_loss(struct pt_flow *flow)
{
	struct pt_state *state = flow->state;

	if (state->loss_told)
		return;
	state->loss_told = true;
	flow->batch->loss = state->lost;
	flow->batch->cause = state->cause;
}

static void lose(struct pt_flow *flow, enum dstrace_loss reason, const char *cause)
{
	struct pt_state *state = flow->state;

	if (flow->batch->count > flow->proven) {
		flow->batch->count = flow->proven;
		state->loss_told = false;
	}
	if (reason != state->lost || cause != state->cause)
		state->loss_told = false;
	state->lost = reason;
	state->cause = cause;
	flow->walked = 0;
	tell_loss(flow);
	/* The kernel returns from all of its own calls before it returns to user mode. */
	if (reason == DSTRACE_LOSS_NO_CODE && is_kernel_address(state->ip)) {
		while (is_kernel_address(top_return(state)))
			pop_return(state);
	} else {
		state->depth = 0;
	}
}

/* A packet has said where execution is. */
static void resume_at(struct pt_flow *flow, uint64_t ip)
{
	struct pt_state *state = flow->state;

	state->enabled = true;
	state->lost = 0;
	state->ip = ip;
	prove(flow);
}

/* The return from a tail call that left the range, or from a call that may have. */
static void return_to_range(struct pt_state *state, uint64_t ip)
{
	for (unsigned int i = 0; i <= state->strays && i < state->depth; i++) {
		if (state->returns[(state->top - i) % PT_RETURN_STACK] == ip) {
			state->depth -= i + 1;
			state->top -= i + 1;
			return;
		}
	}
}

static void take_enable(struct pt_flow *flow, uint64_t ip)
{
	struct pt_state *state = flow->state;
	bool filtered = state->filtered || flow->hardware->filtered;
	bool goes_on = !state->left_range && state->ip == ip;

	if (state->left_range)
		return_to_range(state, ip);
	if (state->lost)
		state->depth = 0;
	/* Within the kernel it is otherwise the tracer that has started the hardware. */
	if (filtered ? !goes_on : state->left_kernel)
		add_branch(flow, 0, ip, DSTRACE_BRANCH_FROM_OUTSIDE);
	else if (!is_kernel_address(ip))
		add_branch(flow, 0, ip, DSTRACE_BRANCH_FROM_HIDDEN);
	resume_at(flow, ip);
}

/* The held TIP.PGD happened at @from, and execution may go on at @next. */
static void take_disable(struct pt_flow *flow, uint64_t from, uint64_t next, bool branched)
{
	const struct pt_event *event = &flow->event;
	bool async = event->type == ptev_async_disabled;
	struct pt_state *state = flow->state;

	state->ip = next;
	state->enabled = false;
	state->left_range = !event->ip_suppressed;
	state->left_kernel = !async && is_kernel_address(from);
	state->filtered |= state->left_range;
	state->strays = 0;
	if (state->left_range && branched)
		add_branch(flow, from,
			   async ? event->variant.async_disabled.ip : event->variant.disabled.ip,
			   0);
	flow->holding = false;
	prove(flow);
}

static uint8_t bits_of(enum pt_exec_mode mode)
{
	return mode == ptem_16bit ? 16 : mode == ptem_32bit ? 32 : 64;
}

/* Where the held event happens, if it may be anywhere in a block. */
static bool event_place(const struct pt_event *event, uint64_t *place)
{
	if (event->type == ptev_async_disabled)
		*place = event->variant.async_disabled.at;
	else if (event->type == ptev_async_branch)
		*place = event->variant.async_branch.from;
	else if (event->type == ptev_exec_mode)
		*place = event->variant.exec_mode.ip;
	else
		return false;
	return true;
}

/* A decoder may start at any PSB, so nothing after one depends on what came before. */
static void forget_past(struct pt_state *state)
{
	state->depth = 0;
	state->filtered = state->left_range = state->left_kernel = false;
}

/* The walk has come to the @place of the held event, or has no way to get there. */
static void take_placed_event(struct pt_flow *flow, uint64_t place)
{
	const struct pt_event *event = &flow->event;

	flow->holding = false;
	if (event->type == ptev_async_disabled) {
		take_disable(flow, place, place, true);
		return;
	}
	if (flow->state->lost && !is_kernel_address(flow->state->ip))
		flow->state->depth = 0;
	if (event->type == ptev_exec_mode) {
		forget_past(flow->state);
		flow->state->bits = bits_of(event->variant.exec_mode.mode);
		resume_at(flow, place);
	} else if (!event->ip_suppressed) {
		add_branch(flow, place, event->variant.async_branch.to, 0);
		resume_at(flow, event->variant.async_branch.to);
	}
}

static void take_ptwrite(struct pt_flow *flow, uint64_t address)
{
	flow->batch->has_ptwrite = true;
	flow->batch->ptwrite_address = address;
	flow->batch->ptwrite_payload = flow->event.variant.ptwrite.payload;
	flow->holding = false;
	prove(flow);
}

/* Returns whether the event has to be held. That of a PSB+ tells where execution is. */
static bool take_mode(struct pt_flow *flow, const struct pt_event *event)
{
	uint8_t bits = bits_of(event->variant.exec_mode.mode);
	struct pt_state *state = flow->state;

	if (event->status_update && !event->ip_suppressed)
		return true;
	if (event->status_update)
		state->enabled = false;
	if (!state->enabled || state->lost || state->ip == event->variant.exec_mode.ip)
		state->bits = bits;
	else
		flow->next_bits = bits;
	return false;
}

static void take_overflow(struct pt_flow *flow, const struct pt_event *event)
{
	flow->state->loss_told = false;
	lose(flow, DSTRACE_LOSS_OVERFLOW, NULL);
	flow->state->enabled = false;
	if (!event->ip_suppressed)
		resume_at(flow, event->variant.overflow.ip);
}

/* libipt 2.1 also tells of a PSB+ as an enable or a disable, which did not happen. */
static bool is_idle_status(const struct pt_event *event)
{
	return event->status_update && event->type != ptev_exec_mode;
}

static void hold_event(struct pt_flow *flow)
{
	const struct pt_event *event = &flow->event;

	switch (event->type) {
	case ptev_exec_mode:
		flow->holding = take_mode(flow, event);
		break;
	case ptev_disabled:
		flow->holding = flow->state->enabled;
		break;
	case ptev_paging:
		flow->state->paged = true;
		break;
	case ptev_stop:
		flow->holding = !flow->hardware->stops_logged;
		break;
	case ptev_enabled:
	case ptev_overflow:
	case ptev_async_disabled:
	case ptev_async_branch:
	case ptev_ptwrite:
		flow->holding = true;
		break;
	default:
		break;
	}
}

static void fetch_event(struct pt_flow *flow)
{
	flow->query.status = pt_qry_event(flow->query.decoder, &flow->event, sizeof(flow->event));
	if (flow->query.status < 0 || is_idle_status(&flow->event))
		return;
	note_time(flow->state, flow->event.has_tsc ? flow->event.tsc : query_time(&flow->query));
	hold_event(flow);
}

/* Takes the held event if that needs no walk. */
static bool take_event(struct pt_flow *flow)
{
	const struct pt_event *event = &flow->event;
	struct pt_state *state = flow->state;
	bool adrift = !state->enabled || state->lost;
	uint64_t place;

	if (event->type == ptev_enabled) {
		take_enable(flow, event->variant.enabled.ip);
	} else if (event->type == ptev_overflow) {
		take_overflow(flow, event);
	} else if (event->type == ptev_stop) {
		lose(flow, DSTRACE_LOSS_STOPPED, NULL);
	} else if (event_place(event, &place)) {
		if (!adrift && place != state->ip)
			return false;
		take_placed_event(flow, place);
	} else if (!adrift) {
		return false;
	} else if (event->type == ptev_ptwrite) {
		take_ptwrite(flow, event->ip_suppressed ? 0 : event->variant.ptwrite.ip);
	} else {
		take_disable(flow, 0, 0, false);
	}
	flow->holding = false;
	return true;
}

/* False, with the status as it was, if something else comes next. */
static bool answered(struct pt_flow *flow, int status)
{
	if (status != -pte_bad_query && status != -pte_event_ignored)
		flow->query.status = status;
	if (status >= 0)
		note_time(flow->state, query_time(&flow->query));
	return status >= 0;
}

static bool ask_taken(struct pt_flow *flow, int *taken)
{
	return !flow->holding && answered(flow, pt_qry_cond_branch(flow->query.decoder, taken));
}

static bool ask_target(struct pt_flow *flow, uint64_t *target)
{
	return !flow->holding &&
	       answered(flow, pt_qry_indirect_branch(flow->query.decoder, target)) &&
	       !(flow->query.status & pts_ip_suppressed);
}

/*
 * Passes over a packet whose branch is unknown. A TIP is no place to resume at,
 * since it may have been deferred past later TNT bits, unless it leaves the kernel.
 */
static void skip_packet(struct pt_flow *flow)
{
	struct pt_state *state = flow->state;
	uint64_t target;
	int status, taken;

	if (!state->lost)
		lose(flow, DSTRACE_LOSS_MISMATCH, NULL);
	tell_loss(flow);
	if (ask_taken(flow, &taken) || flow->query.status < 0)
		return;
	status = pt_qry_indirect_branch(flow->query.decoder, &target);
	flow->query.status = status;
	if (!answered(flow, status) || (status & pts_ip_suppressed))
		return;
	if (state->lost == DSTRACE_LOSS_NO_CODE && is_kernel_address(state->ip) &&
	    !is_kernel_address(target) && !flow->batch->loss) {
		add_answer(flow, 0, target, DSTRACE_BRANCH_FROM_HIDDEN);
		resume_at(flow, target);
	}
}

/* The rest return false if the packets do not fit. */

static bool follow_indirect(struct pt_flow *flow, const struct block *block)
{
	uint64_t target;

	if (!ask_target(flow, &target))
		return false;
	if (block->end == BLOCK_INDIRECT_CALL)
		push_return(flow->state, block->next);
	if (flow->next_bits)
		flow->state->bits = flow->next_bits;
	flow->next_bits = 0;
	add_answer(flow, block->last, target, 0);
	return true;
}

/* The hardware pops at every return, whether or not it compresses it. */
static bool follow_return(struct pt_flow *flow, const struct block *block)
{
	uint64_t target = top_return(flow->state);
	int taken;

	pop_return(flow->state);
	if (!ask_taken(flow, &taken))
		return flow->query.status >= 0 && follow_indirect(flow, block);
	if (!taken || !target)
		return false;
	add_answer(flow, block->last, target, 0);
	return true;
}

static bool follow_conditional(struct pt_flow *flow, const struct block *block)
{
	int taken;

	if (!ask_taken(flow, &taken))
		return false;
	if (taken)
		add_answer(flow, block->last, block->target, 0);
	else
		flow->state->ip = block->next;
	return true;
}

/*
 * By erratum SKL014, the TIP.PGD of a direct branch out of the range may lack its address.
 * A recording does not tell the ranges, so the walk has gone on. What it found did run.
 */
static bool has_overshot(const struct pt_flow *flow, const struct block *block)
{
	struct pt_errata errata = { 0 };

	if (!flow->event.ip_suppressed || block->end == BLOCK_FAR ||
	    flow->batch->count == flow->proven)
		return false;
	pt_cpu_errata(&errata, &flow->hardware->cpu);
	return errata.skl014;
}

/* The end of @block has made the held TIP.PGD. */
static bool follow_disable(struct pt_flow *flow, const struct block *block)
{
	uint64_t target = flow->event.variant.disabled.ip;
	bool branched = block->end != BLOCK_CONDITIONAL || target == block->target;
	bool overshot = has_overshot(flow, block);
	unsigned int calls = flow->calls;

	if (!branched && !flow->event.ip_suppressed && target != block->next)
		return false;
	take_disable(flow, block->last, block->next, branched);
	if (overshot) {
		flow->state->left_range = flow->state->filtered = true;
		flow->state->strays = calls < PT_RETURN_STACK ? calls : PT_RETURN_STACK;
	}
	return true;
}

static bool follow_packet(struct pt_flow *flow, const struct block *block)
{
	bool fits;

	if (flow->holding)
		fits = flow->event.type == ptev_disabled && follow_disable(flow, block);
	else if (block->end == BLOCK_CONDITIONAL)
		fits = follow_conditional(flow, block);
	else if (block->end == BLOCK_RETURN)
		fits = follow_return(flow, block);
	else
		fits = follow_indirect(flow, block);
	if (fits)
		prove(flow);
	return fits;
}

static bool follow_direct(struct pt_flow *flow, const struct block *block)
{
	const struct pt_event *event = &flow->event;

	if (flow->holding && event->type == ptev_disabled && !event->ip_suppressed &&
	    event->variant.disabled.ip == block->target)
		return follow_disable(flow, block);
	/* A call of the next instruction only reads the instruction pointer. */
	if (block->end == BLOCK_CALL && block->target != block->next) {
		push_return(flow->state, block->next);
		flow->calls++;
	}
	add_branch(flow, block->last, block->target, 0);
	return true;
}

/* A write that the CR3 filter lets pass makes a PIP, and any other a TIP.PGD with no address. */
static void follow_straight(struct pt_flow *flow, const struct block *block)
{
	const struct pt_event *event = &flow->event;

	flow->state->ip = block->next;
	if (!flow->holding)
		return;
	if (block->end == BLOCK_PTWRITE && event->type == ptev_ptwrite)
		take_ptwrite(flow, block->last);
	else if (block->end == BLOCK_SETS_CR3 && event->type == ptev_disabled &&
		 event->ip_suppressed && !flow->state->paged)
		take_disable(flow, block->last, block->next, false);
}

static bool follow_block(struct pt_flow *flow, const struct block *block)
{
	uint64_t place;

	if (flow->holding && event_place(&flow->event, &place) && place >= block->start &&
	    place <= block->last) {
		take_placed_event(flow, place);
		return true;
	}
	switch (block->end) {
	case BLOCK_NO_CODE:
		prove(flow);
		lose(flow, DSTRACE_LOSS_NO_CODE, block->missing);
		return true;
	case BLOCK_NO_INSTRUCTION:
		return false;
	case BLOCK_PTWRITE:
	case BLOCK_SETS_CR3:
	case BLOCK_GOES_ON:
		follow_straight(flow, block);
		return true;
	case BLOCK_JUMP:
	case BLOCK_CALL:
		return follow_direct(flow, block);
	default:
		return follow_packet(flow, block);
	}
}

/* Code that loops without a packet never gets to the one that lies ahead. */
static bool is_looping(struct pt_flow *flow)
{
	if (flow->walked && flow->state->ip == flow->landmark)
		return true;
	flow->walked++;
	if (!(flow->walked & (flow->walked - 1)))
		flow->landmark = flow->state->ip;
	return false;
}

static int walk(struct pt_flow *flow)
{
	struct pt_state *state = flow->state;
	const struct block *block =
		blocks_find(flow->blocks, &flow->view, state->ip, pt_state_bits(state));

	if (!block)
		return -ENOMEM;
	if ((is_looping(flow) || !follow_block(flow, block)) && flow->query.status >= 0)
		lose(flow, DSTRACE_LOSS_MISMATCH, NULL);
	return 0;
}

/* Goes on at the next PSB, in this piece or a later one. */
static void skip_damage(struct pt_flow *flow)
{
	struct pt_state *state = flow->state;

	lose(flow, DSTRACE_LOSS_BAD_PACKET, NULL);
	state->enabled = false;
	flow->holding = false;
	flow->next_bits = 0;
	state->damaged = !query_sync(&flow->query);
	flow->ended = state->damaged;
}

static int advance(struct pt_flow *flow)
{
	int status = flow->query.status;

	if (status == -pte_eos) {
		flow->batch->count = flow->proven;
		flow->ended = true;
	} else if (status < 0) {
		/* Also -pte_nomem, which says only that too many events wait for one packet. */
		skip_damage(flow);
	} else if (flow->holding) {
		return take_event(flow) ? 0 : walk(flow);
	} else if (status & pts_event_pending) {
		fetch_event(flow);
	} else if (status & pts_eos) {
		flow->ended = true;
	} else if (flow->state->lost || !flow->state->enabled) {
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
	pt_batch_clear(batch);
	flow->batch = batch;
	batch->tsc = flow->state->tsc;
	if (flow->has_late)
		batch->branches[batch->count++] = flow->late;
	flow->has_late = false;
	flow->proven = batch->count;
	while (!flow->ended && !has_ending(batch) && batch->count < PT_BATCH_BRANCHES) {
		int err;

		/* The other half is for unproven branches, so that they can still be taken back. */
		if (!flow->walked) {
			if (batch->count >= PT_BATCH_BRANCHES / 2 ||
			    (batch->count && flow->state->tsc != batch->tsc))
				break;
			batch->tsc = flow->state->tsc;
		}
		err = advance(flow);
		if (err)
			return err;
	}
	return batch->count || has_ending(batch);
}

static void reset(struct pt_flow *flow, struct pt_state *state, const struct code_view *view)
{
	flow->state = state;
	flow->view = *view;
	flow->ended = true;
	flow->holding = flow->has_late = false;
	flow->next_bits = 0;
	flow->proven = flow->walked = flow->calls = 0;
}

bool pt_flow_take_event(struct pt_flow *flow, struct pt_state *state, const struct code_view *view,
			const struct pt_event *event, struct pt_batch *batch)
{
	reset(flow, state, view);
	pt_batch_clear(batch);
	note_time(state, event->tsc);
	batch->tsc = state->tsc;
	flow->batch = batch;
	flow->query.status = 0;
	flow->event = *event;
	if (!is_idle_status(event))
		hold_event(flow);
	while (flow->holding && !take_event(flow)) {
		if (walk(flow) || state->lost || batch->count >= PT_BATCH_BRANCHES / 2)
			return false;
	}
	return true;
}

int pt_flow_begin(struct pt_flow *flow, struct pt_state *state, const struct pt_piece *piece,
		  const struct code_view *view)
{
	bool at_psb = psb_begins(piece->bytes, piece->size);

	reset(flow, state, view);
	flow->ended = !piece->size;
	if (flow->ended)
		return 0;
	if (!query_open(&flow->query, flow->hardware, piece, !at_psb && !state->damaged,
			state->enabled))
		return -ENOMEM;
	if (state->damaged)
		flow->query.status = -pte_nosync;
	else if (at_psb)
		query_sync(&flow->query);
	return 0;
}

struct pt_flow *pt_flow_open(const struct pt_hardware *hardware, struct blocks *blocks)
{
	struct pt_flow *flow = malloc(sizeof(*flow));

	if (flow)
		*flow = (struct pt_flow){ .hardware = hardware, .blocks = blocks, .ended = true };
	return flow;
}

void pt_flow_close(struct pt_flow *flow)
{
	if (!flow)
		return;
	query_close(&flow->query);
	free(flow);
}
