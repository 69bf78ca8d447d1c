// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "calls/stack.h"
#include "calls/start.h"

/* Of one stack: 48 MiB. A program that switches coroutines would add to them without end. */
#define CALLERS_MAX (1 << 20)

static struct frame *push(struct stack *stack, struct frame frame, const struct end *to)
{
	const struct dstrace_calls_observer *observer = &stack->calls->observer;

	if (stack->frames.count == DSTRACE_CALLS_MAX_DEPTH) {
		stack->shown.too_deep += frame.shown.entry == DSTRACE_ENTRY_CALL;
		stack_top(stack)->shown.too_deep = true;
		return NULL;
	}
	stack->shown.thread_name = stack->next_name;
	frame.shown.size = sizeof(frame.shown);
	frame.shown.address = to->address;
	frame.shown.location = to->site.location;
	frame.shown.time = stack->shown.time;
	frame.shown.branches = stack->shown.branches;
	frame.function = to->site.function;
	frame.is_setjmp = to->site.role == ROLE_SETJMP;
	if (!array_add(&stack->frames, frame)) {
		stack->calls->sites.no_memory = true;
		return NULL;
	}
	stack->shown.depth++;
	if (observer->enter)
		observer->enter(observer->context, &stack->shown, &stack_top(stack)->shown);
	return stack_top(stack);
}

struct frame *stack_push(struct stack *stack, enum dstrace_entry entry, const struct end *from,
			 const struct end *to)
{
	struct frame frame = { .shown.entry = entry };

	if (entry == DSTRACE_ENTRY_CALL || entry == DSTRACE_ENTRY_JUMP)
		frame.shown.guessed = !from || from->site.kind == DSTRACE_INSTRUCTION_UNKNOWN;
	if (from) {
		frame.shown.site = from->address;
		frame.shown.site_location = from->site.location;
	}
	return push(stack, frame, to);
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

void stack_restart(struct stack *stack, const struct end *at, enum dstrace_exit exit)
{
	const struct caller *known = stack->known.at;
	struct frame frame = { .shown.entry = DSTRACE_ENTRY_UNSEEN };
	size_t first = stack->next_known, last;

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
	stack->at_start = false;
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

	if (stack->rooted) {
		stack_restart(stack, at, exit);
		return;
	}
	if (stack->found.count < CALLERS_MAX && !array_add(&stack->found, caller))
		sites->no_memory = true;
	stack_pop_to(stack, 0, exit);
	stack->shown.whole = starts_program(at);
	stack_push(stack, DSTRACE_ENTRY_UNSEEN, NULL, at);
}
