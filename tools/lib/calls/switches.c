// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "calls/landings.h"
#include "calls/start.h"
#include "calls/switches.h"

/* From the move of the stack pointer to the end of the call that copies a stack back. */
#define LONGEST_RESTORE 48

/* Whether the frame that called setjmp last has itself called longjmp, as a coroutine does. */
static bool yields(const struct stack *stack, bool *has_setjmp)
{
	size_t i = stack->frames.count;

	while (i && !stack->frames.at[i - 1].setjmp_return)
		i--;
	*has_setjmp = i;
	return i && i < stack->frames.count && stack->frames.at[i].unwinds;
}

static enum turn_kind kind_of(struct stack *stack, const struct leap *leap, const struct end *from)
{
	if (from->site.role == ROLE_RESUMER)
		return TURN_RESUME;
	if (from->site.role == ROLE_UNWINDER || leap->kind == LEAP_AWAY)
		return TURN_AWAY;
	/* greenlet leaves its switch early to start a fiber, on top of the stack that it has saved.
	 */
	if (leap->kind == LEAP_COPY &&
	    stack_top(stack)->last_return - (from->address - leap->distance) > LONGEST_RESTORE)
		return TURN_FORK;
	return TURN_SWAP;
}

static void note_turn(struct stack *stack, enum turn_kind kind, const struct end *from,
		      const struct end *at)
{
	size_t start = chain_start(stack);
	bool has_setjmp;
	const struct turn turn = { .kind = kind, .yields = yields(stack, &has_setjmp) };

	/* A setjmp of the program's own has no name to tell it by. */
	if (kind == TURN_AWAY && start && !has_setjmp)
		stack->frames.at[start - 1].setjmp_return = stack->frames.at[start - 1].last_return;
	route_end_turn(stack->calls->survey, stack->route, stack->frames.at, stack->frames.count,
		       kind == TURN_SWAP ? from->address + from->site.length : 0);
	stack_note_turn(stack, turn, at);
	stack_pop_to(stack, 0, DSTRACE_EXIT_UNWOUND);
	stack->rooted = false;
	stack->in_fiber = true;
	stack_push(stack, DSTRACE_ENTRY_UNSEEN, NULL, at);
}

/* Ordinary programs leap too, and they are spared the survey. */
static bool looks_like_switch(const struct stack *stack, enum turn_kind kind,
			      const struct end *from, const struct end *to)
{
	bool has_setjmp;

	if (kind != TURN_AWAY)
		return to->site.entry || !is_named(to) ||
		       from->site.function != to->site.function ||
		       to->address == from->address + from->site.length;
	if (to->site.entry || yields(stack, &has_setjmp))
		return true;
	return (stack->shown.whole || has_setjmp) && !find_landing(stack, to, 0);
}

static bool ask_for_survey(struct stack *stack)
{
	stack->wants_survey = !stack->calls->survey;
	return stack->wants_survey;
}

static void land(struct stack *stack, const struct end *to, size_t depth)
{
	if (depth)
		stack_pop_to(stack, depth, DSTRACE_EXIT_UNWOUND);
	else
		stack_reveal(stack, to, DSTRACE_EXIT_UNWOUND);
}

/* A leap that the survey has not found to switch. */
static bool leap_within(struct stack *stack, enum turn_kind kind, const struct end *from,
			const struct end *to)
{
	size_t start = chain_start(stack), depth;
	bool jumps = from->site.kind != DSTRACE_INSTRUCTION_RETURN;

	if (kind != TURN_AWAY && stack->off_route) {
		stack_restart(stack, to, DSTRACE_EXIT_UNWOUND);
	} else if (start && returns_to(&stack->frames.at[start], to->address)) {
		stack_pop_to(stack, start, DSTRACE_EXIT_RETURN);
	} else if (to->site.entry || (kind == TURN_SWAP && !jumps) ||
		   (jumps && (from->site.role == ROLE_UNWINDER || !is_named(to)))) {
		return false;
	} else {
		depth = find_landing(stack, to, 0);
		if (depth && (!is_named(to) || has_rival(stack, depth - 1, to)))
			stack->frames.at[depth - 1].shown.depth_guessed = true;
		land(stack, to, depth);
	}
	return true;
}

bool stack_leap(struct stack *stack, const struct end *from, const struct end *to)
{
	struct dstrace_calls *calls = stack->calls;
	struct leap leap = leaps_examine(&calls->leaps, &calls->sites, stack->space, from,
					 stack_top(stack)->shown.address, stack->shown.address);
	enum turn_kind kind;
	uint32_t size;

	if (!leap.kind || stack_top(stack)->binds || !to->site.location->object ||
	    to->site.role == ROLE_START || is_entry_point(to->site.location))
		return false;
	size = leaps_protected_size(&calls->leaps, &calls->sites, stack->space, to);
	if (size) {
		land(stack, to, find_handler(stack, from, to, size));
		return true;
	}
	kind = kind_of(stack, &leap, from);
	/* An exception of C++ stays on its stack. */
	if (from->site.role == ROLE_UNWINDER && !strstr(from->site.location->symbol, "longjmp"))
		return leap_within(stack, kind, from, to);
	if (stack->surveys) {
		note_turn(stack, kind, from, to);
		return true;
	}
	return (!calls->survey && looks_like_switch(stack, kind, from, to) &&
		ask_for_survey(stack)) ||
	       leap_within(stack, kind, from, to);
}

bool stack_enter_scheduler(struct stack *stack, const struct end *from)
{
	if (stack->surveys)
		note_turn(stack, TURN_SCHEDULER, from, from);
	return !ask_for_survey(stack);
}

static void resume_frames(struct stack *stack, const struct turn *turn)
{
	const struct link *const *links =
		chains_unroll(&stack->calls->survey->chains, turn->chain, 0);
	struct frame root = stack_push_callers(stack, turn, !turn->is_new);
	size_t callers = stack->frames.count;

	for (uint32_t i = 0; i < turn->chain->depth; i++) {
		struct frame frame = links[i]->frame;

		if (!i) {
			frame.return_address = root.return_address;
			frame.shown.site = root.shown.site;
			frame.shown.site_location = root.shown.site_location;
		}
		frame.shown.resumed = !turn->is_new;
		frame.shown.fiber_guessed = i < turn->doubt;
		stack_push_frame(stack, &frame);
	}
	if (callers + turn->depth) {
		size_t depth = callers + turn->depth;

		stack_pop_to(stack, depth,
			     chain_start(stack) == depth ? DSTRACE_EXIT_RETURN
							 : DSTRACE_EXIT_UNWOUND);
	}
}

bool stack_take_turn(struct stack *stack, const struct end *from, const struct end *to)
{
	const struct route *route = stack->route;
	const struct turn *turn = &route->turns.at[stack->next_turn];
	bool calls = stack->next_turn < route->solved && turn->kind == TURN_SCHEDULER;

	/* The survey was cut short, or these are not the branches that it read. */
	if (stack->next_turn == route->solved ||
	    turn->landings->end.address != (calls ? from : to)->address) {
		stack->off_route = true;
		stack->turn_at = 0;
		return false;
	}
	for (size_t i = 0; i < stack->frames.count; i++)
		stack->frames.at[i].shown.suspended = turn->suspends;
	stack_pop_to(stack, 0, DSTRACE_EXIT_UNWOUND);
	stack_join_turn(stack, turn);
	stack->stretch = stack->shown.branches;
	stack->before_signal = 0;
	stack->rooted = stack->shown.whole = turn->chain->root != ROOT_UNKNOWN;
	stack->in_fiber = turn->fiber;
	resume_frames(stack, turn);
	if (turn->on_top)
		stack_push(stack, DSTRACE_ENTRY_JUMP, from, to);
	stack_aim(stack, stack->next_turn + 1);
	return !calls;
}
