// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "pt/pt_events.h"
#include "pt/pt_errata.h"

/* The return from a tail call that left the range, or from a call that may have. */
static void return_to_range(struct pt_state *state, uint64_t ip)
{
	for (unsigned int i = 0; i <= state->unsure_calls && i < state->depth; i++) {
		if (state->returns[(state->top - i) % PT_RETURN_STACK] == ip) {
			state->depth -= i + 1;
			state->top -= i + 1;
			return;
		}
	}
}

static void take_enable(struct pt_events *events, uint64_t ip)
{
	struct pt_state *state = events->path->state;
	bool filtered = state->filtered || events->hardware->filtered;
	bool goes_on = !state->left_range && state->ip == ip;

	if (state->left_range)
		return_to_range(state, ip);
	if (state->lost)
		state->depth = 0;
	/* Within the kernel it is otherwise the tracer that has started the hardware. */
	if (filtered ? !goes_on : state->left_kernel)
		path_add(events->path, 0, ip, DSTRACE_BRANCH_FROM_OUTSIDE);
	else if (!is_kernel_address(ip))
		path_add(events->path, 0, ip, DSTRACE_BRANCH_FROM_HIDDEN);
	path_resume_at(events->path, ip);
}

/* The held TIP.PGD happened at @from, and execution may go on at @next. */
static void take_disable(struct pt_events *events, uint64_t from, uint64_t next, bool branched)
{
	const struct pt_event *event = &events->held;
	bool async = event->type == ptev_async_disabled;
	struct pt_state *state = events->path->state;

	state->ip = next;
	state->enabled = false;
	state->left_range = !event->ip_suppressed;
	state->left_kernel = !async && is_kernel_address(from);
	state->filtered |= state->left_range;
	state->unsure_calls = 0;
	if (state->left_range && branched)
		path_add(events->path, from,
			 async ? event->variant.async_disabled.ip : event->variant.disabled.ip, 0);
	events->holding = false;
	path_prove(events->path);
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

bool events_interrupts_at(const struct pt_events *events, uint64_t *place)
{
	return events->held.type != ptev_exec_mode && event_place(&events->held, place);
}

/* A decoder may start at any PSB, so nothing after one depends on what came before. */
static void forget_past(struct pt_state *state)
{
	state->depth = 0;
	state->filtered = state->left_range = state->left_kernel = false;
}

void events_restart(struct pt_state *state, const struct pt_event *status, uint64_t tsc)
{
	memset(state, 0, offsetof(struct pt_state, returns));
	state->enabled = true;
	state->bits = bits_of(status->variant.exec_mode.mode);
	state->ip = status->variant.exec_mode.ip;
	state->tsc = tsc;
}

/* The walk has come to the @place of the held event, or has no way to get there. */
static void take_placed_event(struct pt_events *events, uint64_t place)
{
	const struct pt_event *event = &events->held;
	struct pt_state *state = events->path->state;

	/* The gap ends the batch, and the event is taken in the next. */
	if (events->in_loop) {
		events->in_loop = false;
		path_prove(events->path);
		path_lose(events->path, DSTRACE_LOSS_LOOP, NULL);
		return;
	}
	events->holding = false;
	if (event->type == ptev_async_disabled) {
		take_disable(events, place, place, true);
		return;
	}
	if (state->lost && !is_kernel_address(state->ip))
		state->depth = 0;
	if (event->type == ptev_exec_mode) {
		forget_past(state);
		state->bits = bits_of(event->variant.exec_mode.mode);
		path_resume_at(events->path, place);
	} else if (!event->ip_suppressed) {
		path_add(events->path, place, event->variant.async_branch.to, 0);
		path_resume_at(events->path, event->variant.async_branch.to);
	}
}

static void take_ptwrite(struct pt_events *events, uint64_t address)
{
	struct pt_batch *batch = events->path->batch;

	batch->has_ptwrite = true;
	batch->ptwrite_address = address;
	batch->ptwrite_payload = events->held.variant.ptwrite.payload;
	events->holding = false;
	path_prove(events->path);
}

/* Returns whether the event has to be held. That of a PSB+ tells where execution is. */
static bool take_mode(struct pt_events *events, const struct pt_event *event)
{
	uint8_t bits = bits_of(event->variant.exec_mode.mode);
	struct pt_state *state = events->path->state;

	if (event->status_update && !event->ip_suppressed)
		return true;
	if (event->status_update)
		state->enabled = false;
	if (!state->enabled || state->lost || state->ip == event->variant.exec_mode.ip)
		state->bits = bits;
	else
		events->next_bits = bits;
	return false;
}

static void take_overflow(struct pt_events *events, const struct pt_event *event)
{
	events->path->state->loss_told = false;
	path_lose(events->path, DSTRACE_LOSS_OVERFLOW, NULL);
	events->path->state->enabled = false;
	if (!event->ip_suppressed)
		path_resume_at(events->path, event->variant.overflow.ip);
}

static bool is_pip(const struct pt_event *event)
{
	return event->type == ptev_paging || event->type == ptev_async_paging;
}

static bool is_non_root(const struct pt_event *event)
{
	return event->type == ptev_paging ? event->variant.paging.non_root
					  : event->variant.async_paging.non_root;
}

/* A guest's addresses mean nothing in the host. All that counts is whether packets flow. */
static void pass_guest_event(struct pt_path *path, const struct pt_event *event)
{
	struct pt_state *state = path->state;

	if (event->type == ptev_exec_mode ? event->status_update : event->type == ptev_overflow)
		state->enabled = !event->ip_suppressed;
	else if (event->type == ptev_enabled)
		state->enabled = true;
	else if (event->type == ptev_disabled || event->type == ptev_async_disabled)
		state->enabled = false;
	if (!is_pip(event))
		return;

	state->in_guest = is_non_root(event);
	state->bits = 0;
	if (state->in_guest)
		path_lose(path, DSTRACE_LOSS_GUEST, NULL);
	else if (event->type == ptev_async_paging && !event->ip_suppressed)
		path_resume_at(path, event->variant.async_paging.ip);
}

void events_add(struct pt_events *events, const struct pt_event *event)
{
	if (events->path->state->in_guest || (is_pip(event) && is_non_root(event))) {
		path_note_time(events->path, event->tsc);
		pass_guest_event(events->path, event);
		return;
	}
	/* libipt 2.1 also tells of a PSB+ as an enable or a disable, which did not happen. */
	if (event->status_update && event->type != ptev_exec_mode)
		return;
	path_note_time(events->path, event->tsc);
	events->held = *event;
	switch (event->type) {
	case ptev_exec_mode:
		events->holding = take_mode(events, event);
		break;
	case ptev_disabled:
		events->holding = events->path->state->enabled;
		break;
	case ptev_paging:
		events->path->state->paged = true;
		break;
	case ptev_stop:
		events->holding = !events->hardware->stops_logged;
		break;
	case ptev_enabled:
	case ptev_overflow:
	case ptev_async_disabled:
	case ptev_async_branch:
	case ptev_ptwrite:
		events->holding = true;
		break;
	default:
		break;
	}
}

bool events_take(struct pt_events *events)
{
	const struct pt_event *event = &events->held;
	struct pt_state *state = events->path->state;
	bool ip_unknown = !state->enabled || state->lost;
	uint64_t place;

	if (event->type == ptev_enabled) {
		take_enable(events, event->variant.enabled.ip);
	} else if (event->type == ptev_overflow) {
		take_overflow(events, event);
	} else if (event->type == ptev_stop) {
		path_lose(events->path, DSTRACE_LOSS_STOPPED, NULL);
	} else if (event_place(event, &place)) {
		if (!ip_unknown && place != state->ip)
			return false;
		take_placed_event(events, place);
		return true;
	} else if (!ip_unknown) {
		return false;
	} else if (event->type == ptev_ptwrite) {
		take_ptwrite(events, event->ip_suppressed ? 0 : event->variant.ptwrite.ip);
	} else {
		take_disable(events, 0, 0, false);
	}
	events->holding = false;
	return true;
}

/*
 * By erratum SKL014, the TIP.PGD of a direct branch out of the range may lack its address.
 * A recording does not tell the ranges, so the walk has gone on. What it found did run.
 */
static bool has_overshot(const struct pt_events *events, const struct block *block)
{
	return events->held.ip_suppressed && block->end != BLOCK_FAR &&
	       events->path->batch->count > events->path->proven &&
	       (pt_errata_of(&events->hardware->cpu) & ERRATUM_SKL014);
}

/* The branch that ends @block has made the held TIP.PGD. False if they do not fit. */
static bool take_branch_disable(struct pt_events *events, const struct block *block)
{
	uint64_t target = events->held.variant.disabled.ip;
	bool branched = block->end != BLOCK_CONDITIONAL || target == block->target;
	bool overshot = has_overshot(events, block);
	struct pt_state *state = events->path->state;
	unsigned int calls = events->path->calls;

	if (!branched && !events->held.ip_suppressed && target != block->next)
		return false;
	take_disable(events, block->last, block->next, branched);
	if (overshot) {
		state->left_range = state->filtered = true;
		state->unsure_calls = calls < PT_RETURN_STACK ? calls : PT_RETURN_STACK;
	}
	return true;
}

/* The held TIP.PGD, if the end of @block has made it. */
static bool take_disable_at(struct pt_events *events, const struct block *block)
{
	const struct pt_event *event = &events->held;

	switch (block->end) {
	case BLOCK_NO_CODE:
		/* Only the code within the range need be at hand. */
		return has_overshot(events, block) && take_branch_disable(events, block);
	case BLOCK_NO_INSTRUCTION:
	case BLOCK_GOES_ON:
	case BLOCK_PTWRITE:
		return false;
	case BLOCK_SETS_CR3:
		/* A write that the CR3 filter lets pass makes a PIP instead. */
		if (!event->ip_suppressed || events->path->state->paged)
			return false;
		take_disable(events, block->last, block->next, false);
		return true;
	case BLOCK_JUMP:
	case BLOCK_CALL:
		return !event->ip_suppressed && event->variant.disabled.ip == block->target &&
		       take_branch_disable(events, block);
	default:
		return take_branch_disable(events, block);
	}
}

bool events_take_in(struct pt_events *events, const struct block *block)
{
	const struct pt_event *event = &events->held;
	uint64_t place;

	if (event->type == ptev_disabled)
		return take_disable_at(events, block);
	if (event->type == ptev_ptwrite && block->end == BLOCK_PTWRITE) {
		take_ptwrite(events, block->last);
		events->path->state->ip = block->next;
		return true;
	}
	if (!event_place(event, &place) || place < block->start || place > block->last)
		return false;
	take_placed_event(events, place);
	return true;
}
