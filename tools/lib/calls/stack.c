// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "calls/stack.h"
#include "calls/start.h"

/* Of one stack: 48 MiB. */
#define CALLERS_MAX (1 << 20)

/* Room for the next frame, which is filled in place since calls are many. NULL if there is none. */
static inline struct frame *reserve(struct stack *stack, enum dstrace_entry entry)
{
	static const struct frame empty;

	if (stack->frames.count == DSTRACE_CALLS_MAX_DEPTH) {
		stack->shown.too_deep += entry == DSTRACE_ENTRY_CALL;
		stack_top(stack)->shown.too_deep = true;
		return NULL;
	}
	if (stack->frames.count < stack->frames.room) {
		stack->frames.count++;
	} else if (!array_add(&stack->frames, empty)) {
		stack->calls->sites.no_memory = true;
		return NULL;
	}
	return stack_top(stack);
}

static inline struct frame *enter(struct stack *stack, struct frame *frame)
{
	const struct dstrace_calls_observer *observer = &stack->calls->observer;

	stack->shown.thread_name = stack->next_name;
	frame->shown.size = sizeof(frame->shown);
	frame->shown.time = stack->shown.time;
	frame->shown.branches = stack->shown.branches;
	stack->shown.depth++;
	if (observer->enter)
		observer->enter(observer->context, &stack->shown, &frame->shown);
	return frame;
}

static inline void place(struct frame *frame, const struct end *at)
{
	frame->shown.address = at->address;
	frame->shown.location = at->site.location;
	frame->function = at->site.function;
	frame->is_setjmp = at->site.role == ROLE_SETJMP;
	frame->unwinds = at->site.role == ROLE_UNWINDER;
}

struct frame *stack_push_frame(struct stack *stack, const struct frame *model)
{
	struct frame *frame = reserve(stack, model->shown.entry);

	if (!frame)
		return NULL;
	*frame = *model;
	return enter(stack, frame);
}

static void push(struct stack *stack, struct frame frame, const struct end *to)
{
	place(&frame, to);
	stack_push_frame(stack, &frame);
}

struct frame *stack_push(struct stack *stack, enum dstrace_entry entry, const struct end *from,
			 const struct end *to)
{
	struct frame *frame = reserve(stack, entry);

	if (!frame)
		return NULL;
	frame->shown = (struct dstrace_frame){
		.entry = entry,
		.site = from ? from->address : 0,
		.site_location = from ? from->site.location : NULL,
		.guessed = (entry == DSTRACE_ENTRY_CALL || entry == DSTRACE_ENTRY_JUMP) &&
			   (!from || from->site.kind == DSTRACE_INSTRUCTION_UNKNOWN),
	};
	frame->return_address = frame->setjmp_return = frame->last_return = 0;
	frame->inexact = frame->binds = frame->underway = false;
	place(frame, to);
	return enter(stack, frame);
}

void stack_pop_to(struct stack *stack, size_t depth, enum dstrace_exit exit)
{
	const struct dstrace_calls_observer *observer = &stack->calls->observer;

	stack->shown.too_deep = 0;
	while (stack->frames.count > depth) {
		if (observer->leave)
			observer->leave(observer->context, &stack->shown, &stack_top(stack)->shown,
					exit);
		stack->shown.depth = --stack->frames.count;
	}
}

static bool starts_program(const struct end *at)
{
	return at->site.role == ROLE_START || is_entry_point(at->site.location);
}

void stack_note_turn(struct stack *stack, struct turn turn, const struct end *at)
{
	struct dstrace_calls *calls = stack->calls;

	turn.branches = stack->shown.branches;
	route_begin_turn(calls->survey, stack->route, turn);
	route_land(calls->survey, stack->route, &calls->sites, stack->space, at, false);
}

void stack_aim(struct stack *stack, size_t index)
{
	const struct route *route = stack->route;
	const struct turn *turns = route->turns.at;

	while (index < route->solved && !(turns[index].switches && turns[index].chain))
		index++;
	stack->next_turn = index;
	stack->turn_at = 0;
	if (index < route->solved)
		stack->turn_at = turns[index].branches - stack->skipped;
	else
		stack->off_route = route->is_cut || route->solved < route->turns.count;
}

void stack_join_turn(struct stack *stack, const struct turn *turn)
{
	stack->shown.fiber = turn->fiber;
	stack->shown.turn = turn->order;
	stack->shown.fiber_guessed = turn->guessed;
}

struct frame stack_push_callers(struct stack *stack, const struct turn *turn, bool resumed)
{
	const struct fiber *fiber = &stack->calls->survey->fibers.at[turn->fiber];
	const struct landing *caller = turn->chain->root == ROOT_UNKNOWN ? fiber->callers : NULL;
	struct frame frame = { .shown = { .resumed = resumed, .fiber_guessed = fiber->guessed } };

	if (caller && caller->count > turn->revealed)
		stack->shown.whole = starts_program(&caller->end);
	for (; caller && caller->count > turn->revealed; caller = caller->earlier) {
		push(stack, frame, &caller->end);
		frame.return_address = frame.shown.site = caller->end.address;
		frame.shown.site_location = caller->call;
	}
	return frame;
}

/* Finds the fiber of a stretch that begins. Returns its turn if that begins here too, with callers.
 */
static const struct turn *find_turn(struct stack *stack)
{
	uint64_t branches = stack->skipped + stack->shown.branches;
	size_t next = stack->route && !stack->off_route ? route_find(stack->route, branches) : 0;
	const struct turn *turn = next ? &stack->route->turns.at[next - 1] : NULL;

	if (!turn)
		return NULL;
	stack_join_turn(stack, turn);
	stack_aim(stack, next);
	stack->in_fiber = turn->fiber;
	return turn->branches == branches && turn->kind == TURN_START && turn->fiber && turn->chain
		       ? turn
		       : NULL;
}

void stack_restart(struct stack *stack, const struct end *at, enum dstrace_exit exit)
{
	const struct caller *known = stack->known.at;
	struct frame frame = { .shown.entry = DSTRACE_ENTRY_UNSEEN };
	size_t first = stack->next_known, last;
	const struct turn *turn = NULL;

	stack_pop_to(stack, 0, exit);
	stack->before_signal = 0;
	stack->rooted = at->site.role == ROLE_START;
	stack->stretch = stack->shown.branches;
	while (first < stack->known.count && known[first].stretch < stack->stretch)
		first++;
	last = first;
	while (last < stack->known.count && known[last].stretch == stack->stretch)
		last++;
	stack->next_known = last;
	/* Half of the stack is left for the calls that are to come. */
	if (last - first > DSTRACE_CALLS_MAX_DEPTH / 2)
		last = first + DSTRACE_CALLS_MAX_DEPTH / 2;
	stack->shown.whole = last > first ? starts_program(&known[last - 1].end)
					  : stack->at_start || starts_program(at);
	stack->at_start = stack->in_fiber = false;
	if (stack->surveys)
		stack_note_turn(stack, (struct turn){ .whole = stack->shown.whole }, at);
	else
		turn = find_turn(stack);
	if (turn) {
		frame = stack_push_callers(stack, turn, false);
		frame.shown.fiber_guessed = false;
		push(stack, frame, at);
		return;
	}
	while (last-- > first) {
		push(stack, frame, &known[last].end);
		frame.return_address = known[last].end.address;
		frame.shown.site = frame.return_address;
		frame.shown.site_location = known[last].call;
	}
	push(stack, frame, at);
}

void stack_begin_program(struct stack *stack, const struct end *at)
{
	stack->shown.branches--;
	stack_restart(stack, at, DSTRACE_EXIT_UNWOUND);
	stack->shown.branches++;
}

void stack_reveal(struct stack *stack, const struct end *at, enum dstrace_exit exit)
{
	struct sites *sites = &stack->calls->sites;
	struct caller caller = { stack->stretch, *at,
				 sites_find(sites, stack->space, at->address - 1).location };

	/* The first function of a fiber returns to code that ends it, and that never called. */
	if (stack->rooted && stack->in_fiber && exit == DSTRACE_EXIT_RETURN) {
		stack_pop_to(stack, 0, exit);
		stack_push(stack, DSTRACE_ENTRY_UNSEEN, NULL, at);
		return;
	}
	if (stack->rooted) {
		stack_restart(stack, at, exit);
		return;
	}
	if (stack->surveys)
		route_land(stack->calls->survey, stack->route, sites, stack->space, at,
			   exit != DSTRACE_EXIT_RETURN);
	else if (stack->found.count < CALLERS_MAX && !array_add(&stack->found, caller))
		sites->no_memory = true;
	stack_pop_to(stack, 0, exit);
	stack->shown.whole = starts_program(at);
	stack_push(stack, DSTRACE_ENTRY_UNSEEN, NULL, at);
}
