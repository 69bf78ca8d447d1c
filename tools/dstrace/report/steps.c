// SPDX-License-Identifier: GPL-2.0
/*
 * A call that comes to the same instruction twice is in a loop, and all between the two visits is a
 * round. So rounds need not be alike to be folded, and loops may nest.
 */
#include <stdlib.h>

#include "common/array.h"
#include "steps.h"

#define NONE SIZE_MAX

/* A call that has returned keeps no more steps than this, to leave room for its caller's. */
#define LONGEST_CALL 14
/* No step further than this from the end is on a screen, unless recursion is folded. */
#define MOST_SHOWN 256

static struct step *add(struct steps *steps, enum step_kind kind)
{
	struct step *at = array_grow(steps->at, &steps->room, steps->count, sizeof(*at));

	steps->no_memory |= !at;
	if (!at)
		return NULL;
	steps->at = at;
	at[steps->count] = (struct step){ .kind = kind, .depth = steps->depth, .earlier = NONE };
	return &at[steps->count++];
}

static void erase(struct steps *steps, size_t first, size_t end)
{
	memmove(&steps->at[first], &steps->at[end], (steps->count - end) * sizeof(*steps->at));
	steps->count -= end - first;
}

static struct activation *push(struct steps *steps, size_t depth)
{
	struct activation *calls =
		array_grow(steps->calls, &steps->call_room, depth, sizeof(*calls));

	steps->no_memory |= !calls;
	if (!calls)
		return NULL;
	steps->calls = calls;
	steps->depth = depth;
	calls[depth] = (struct activation){ .first = steps->count, .latest = NONE };
	return &calls[depth];
}

void steps_begin(struct steps *steps)
{
	steps->count = 0;
	push(steps, 0);
}

/* The first step stays, since it tells which call this was. */
static void shorten_call(struct steps *steps, size_t first)
{
	size_t kept = steps->count - LONGEST_CALL + 2;

	if (steps->count - first <= LONGEST_CALL)
		return;
	steps->at[first + 1] =
		(struct step){ .kind = STEP_LEFT_OUT, .depth = steps->depth, .earlier = NONE };
	erase(steps, first + 2, kept);
	for (size_t i = first + 2; i < steps->count; i++) {
		if (steps->at[i].kind == STEP_LOOP && steps->at[i].length > i - first - 2)
			steps->at[i].length = i - first - 2;
	}
}

static bool is_open(const struct activation *call, const struct dstrace_stack *stack)
{
	const struct dstrace_frame *frame = dstrace_stack_frame(stack, call->frames - 1);

	return call->frames <= stack->depth + stack->too_deep &&
	       (!frame || frame->branches == call->id);
}

void steps_return(struct steps *steps, const struct dstrace_stack *stack)
{
	for (; steps->depth && !is_open(&steps->calls[steps->depth], stack); steps->depth--) {
		/* With no caller in sight, there is nobody to leave room for. */
		if (steps->depth > 1)
			shorten_call(steps, steps->calls[steps->depth].first);
	}
}

bool steps_are_in(const struct steps *steps, const struct dstrace_stack *stack)
{
	return steps->depth && steps->calls[steps->depth].frames == stack->depth + stack->too_deep;
}

/* The steps from @head on were a round. They take the place of the one before. */
static void close_round(struct steps *steps, struct activation *call, size_t head, size_t depth)
{
	const struct step *before = head ? &steps->at[head - 1] : NULL;
	const struct step first = steps->at[head];
	size_t length = steps->count - head;
	uint64_t count = 1;
	struct step *loop;

	call->latest = first.earlier;
	if (before && before->kind == STEP_LOOP && before->address == first.address &&
	    before->site == first.site && before->depth == depth && head > call->first) {
		count += before->count;
		erase(steps, head - 1 - before->length, head);
	}
	loop = add(steps, STEP_LOOP);
	if (loop)
		*loop = (struct step){ .kind = STEP_LOOP,
				       .depth = depth,
				       .address = first.address,
				       .site = first.site,
				       .count = count,
				       .length = length,
				       .or_more = !call->was_seen,
				       .earlier = NONE };
}

/* Adds a step that may begin a round of a loop in the call at @depth. */
static struct step *add_head(struct steps *steps, size_t depth, uint64_t address, uint64_t site)
{
	struct activation *call = &steps->calls[depth];
	size_t head = call->latest;
	struct step *step;

	while (head != NONE && (steps->at[head].address != address || steps->at[head].site != site))
		head = steps->at[head].earlier;
	if (head != NONE)
		close_round(steps, call, head, depth);
	step = add(steps, STEP_LINE);
	if (!step)
		return NULL;
	step->address = address;
	step->site = site;
	step->earlier = call->latest;
	call->latest = steps->count - 1;
	return step;
}

/* Lines that have no code share an address. */
static uint64_t site_of(const struct place *place)
{
	return place->is_passed ? (uintptr_t)place : 0;
}

static void enter(struct steps *steps, const struct dstrace_stack *stack, const struct place *place,
		  uint64_t address)
{
	const struct dstrace_frame *frame = dstrace_stack_frame(stack, stack->depth - 1);
	const struct activation *caller = &steps->calls[steps->depth];
	size_t frames = stack->depth + stack->too_deep;
	/* A library that calls back again and again is a loop of the line that called it. */
	struct step *step = frames > caller->frames + 1 || !steps->depth
				    ? add_head(steps, steps->depth, address, caller->site + 1)
				    : add(steps, STEP_LINE);
	struct activation *call = step ? push(steps, steps->depth + 1) : NULL;

	if (!call)
		return;
	step->place = place;
	step->address = address;
	step->depth = steps->depth;
	call->first--;
	call->frames = frames;
	call->id = frame->branches;
	call->was_seen = frame->entry != DSTRACE_ENTRY_UNSEEN || stack->whole;
	call->line = place;
	if (!call->first)
		steps->starts_inside = !call->was_seen || !stack->whole;
}

/* Coming back to a line, only to leave it, is not worth a step. */
static void drop_idle_return(struct steps *steps)
{
	const struct step *last = steps->count ? &steps->at[steps->count - 1] : NULL;

	if (last && last->resumes && !last->event_count)
		steps->count--;
}

void steps_visit(struct steps *steps, const struct dstrace_stack *stack, const struct place *place,
		 uint64_t address, bool afresh)
{
	struct activation *call = &steps->calls[steps->depth];
	bool continues;
	struct step *step;

	if (!steps_are_in(steps, stack)) {
		drop_idle_return(steps);
		enter(steps, stack, place, address);
		return;
	}
	continues = !afresh && places_share_line(call->line, place);
	call->line = place;
	step = &steps->at[steps->count - 1];
	if (continues && step->kind == STEP_LINE && step->depth == steps->depth)
		return;
	drop_idle_return(steps);
	step = continues ? add(steps, STEP_LINE)
			 : add_head(steps, steps->depth, address, site_of(place));
	if (!step)
		return;
	step->place = place;
	step->address = address;
	step->resumes = continues;
}

void steps_note(struct steps *steps, const struct event *event)
{
	struct step *step = steps->count ? &steps->at[steps->count - 1] : NULL;

	if (!step || step->kind != STEP_LINE)
		return;
	if (step->event_count == STEP_EVENTS) {
		memmove(step->events, step->events + 1, --step->event_count * sizeof(*event));
		step->lost_events = true;
	}
	step->events[step->event_count++] = *event;
}

void steps_gap(struct steps *steps, enum dstrace_loss loss)
{
	struct step *step = push(steps, 0) ? add(steps, STEP_GAP) : NULL;

	if (step)
		step->loss = loss;
}

void steps_switch(struct steps *steps, uint64_t fiber)
{
	struct step *step = steps->count && push(steps, 0) ? add(steps, STEP_SWITCH) : NULL;

	if (step)
		step->count = fiber;
}

static bool is_repeated(const struct steps *steps, size_t loop)
{
	const struct step *round = &steps->at[loop - steps->at[loop].length];
	size_t length = steps->at[loop].length;

	/* The round in which the thread ended is shown by itself. */
	if (steps->at[loop].count < 2 || loop + length + 1 >= steps->count)
		return false;
	for (size_t i = 0; i < length; i++) {
		const struct step *again = &round[i + length + 1];

		if (round[i].kind != STEP_LINE || again->kind != STEP_LINE ||
		    round[i].place != again->place)
			return false;
	}
	return length;
}

void steps_end(struct steps *steps)
{
	for (size_t i = steps->count > MOST_SHOWN ? steps->count - MOST_SHOWN : 0; i < steps->count;
	     i++) {
		struct step loop = steps->at[i];

		if (loop.kind != STEP_LOOP || !is_repeated(steps, i))
			continue;
		for (size_t outer = i + loop.length + 1; outer < steps->count; outer++) {
			if (steps->at[outer].kind == STEP_LOOP &&
			    outer - steps->at[outer].length < i)
				steps->at[outer].length -= loop.length;
		}
		loop.count++;
		memcpy(&steps->at[i - loop.length], &steps->at[i + 1], loop.length * sizeof(loop));
		steps->at[i] = loop;
		erase(steps, i + 1, i + 1 + loop.length);
	}
}

void steps_free(struct steps *steps)
{
	free(steps->at);
	free(steps->calls);
}
