// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * What each branch does to a stack. A trace has no stack pointer, so a return
 * is matched by its address, and failing that by the function where it lands.
 */
#include "calls/branches.h"
#include "calls/landings.h"
#include "calls/switches.h"

#define DIRECT_CALL    5
#define SYSCALL_LENGTH 2
/* From the start of a signal's restorer to its system call. */
#define RESTORER_LENGTH 8
#define LONGEST_RUN	4096
/* Frames that one chain of tail calls may have. */
#define LONGEST_CHAIN 64

/* Ends the frame at @index. The calls that it still has open never returned. */
static void return_from(struct stack *stack, size_t index)
{
	size_t end = index + 1;

	/* What was taken for a call may have been a jump. */
	while (end < stack->frames.count &&
	       (stack->frames.at[end].shown.entry == DSTRACE_ENTRY_JUMP ||
		stack->frames.at[end].inexact))
		end++;
	stack_pop_to(stack, end, DSTRACE_EXIT_UNWOUND);
	stack_pop_to(stack, index, DSTRACE_EXIT_RETURN);
}

static bool match_return(struct stack *stack, const struct end *to)
{
	for (size_t i = stack->frames.count; i-- > 1;) {
		if (!returns_to(&stack->frames.at[i], to->address))
			continue;
		if (stack->frames.at[i].is_setjmp)
			stack->frames.at[i - 1].setjmp_return = to->address;
		stack->frames.at[i - 1].last_return = to->address;
		return_from(stack, i);
		return true;
	}
	return false;
}

static void call(struct stack *stack, const struct end *from, const struct end *to)
{
	struct frame *frame = stack_push(stack, DSTRACE_ENTRY_CALL, from, to);

	if (!frame || !from)
		return;
	frame->inexact = !from->site.length;
	frame->return_address = from->address + from->site.length;
}

static void tail_call(struct stack *stack, const struct end *from, const struct end *to)
{
	size_t start = chain_start(stack), depth = stack->frames.count;

	/* Functions that jump to each other in a circle take no stack. */
	if (depth - start >= LONGEST_CHAIN)
		depth--;
	for (size_t i = start + 1; i < depth; i++) {
		if (stack->frames.at[i].function == to->site.function)
			depth = i;
	}
	if (depth < stack->frames.count) {
		struct dstrace_frame old = stack->frames.at[depth].shown;
		struct end site = { old.site,
				    { .location = old.site_location, .kind = from->site.kind } };

		stack_pop_to(stack, depth, DSTRACE_EXIT_RETURN);
		stack_push(stack, DSTRACE_ENTRY_JUMP, &site, to);
	} else {
		stack_push(stack, DSTRACE_ENTRY_JUMP, from, to);
	}
}

/* longjmp, a landing pad, or code that several functions share. */
static void jump_into(struct stack *stack, const struct end *from, const struct end *to)
{
	size_t start = chain_start(stack);
	bool unwinds = from->site.role == ROLE_UNWINDER;
	/* Where there are no names, a tail call looks the same, and is far more likely. */
	bool leaps = !from->site.direct && (unwinds || is_named(to));
	size_t depth = find_landing(stack, to, leaps ? 0 : start);

	if (depth && unwinds && is_named(to) && has_rival(stack, depth - 1, to))
		stack->frames.at[depth - 1].shown.depth_guessed = true;
	if (depth)
		stack_pop_to(stack, depth,
			     depth > start ? DSTRACE_EXIT_RETURN : DSTRACE_EXIT_UNWOUND);
	else if (leaps && (unwinds || !is_named(from)) && !is_kernel_address(to->address))
		stack_reveal(stack, to, DSTRACE_EXIT_UNWOUND);
	else
		tail_call(stack, from, to);
}

static void jump(struct stack *stack, const struct end *from, const struct end *to)
{
	/* The dynamic linker has done its work. */
	if (to->site.role == ROLE_START && to->site.entry)
		stack_restart(stack, to, DSTRACE_EXIT_RETURN);
	else if (to->site.entry || !to->site.location->object)
		tail_call(stack, from, to);
	else
		jump_into(stack, from, to);
}

/* The resolver jumps, or on i386 returns, to the function that it has found. */
static void finish_binding(struct stack *stack, const struct end *to)
{
	struct frame old = *stack_top(stack), *frame;
	struct end site = { old.shown.site, { .location = old.shown.site_location } };

	if (!old.shown.guessed)
		site.site.kind = DSTRACE_INSTRUCTION_CALL;
	stack_pop_to(stack, stack->frames.count - 1, DSTRACE_EXIT_RETURN);
	frame = stack_push(stack, old.shown.entry, &site, to);
	if (frame)
		frame->return_address = old.return_address;
}

/* Whether the way into the kernel is on the stack, so that no return can reveal a caller. */
static bool has_kernel_entry(const struct stack *stack)
{
	for (size_t i = stack->frames.count; i--;) {
		if (stack->frames.at[i].shown.entry == DSTRACE_ENTRY_INTERRUPT)
			return true;
	}
	return false;
}

/* A return that no call explains. */
static void stray_return(struct stack *stack, const struct end *from, const struct end *to)
{
	size_t start = chain_start(stack), depth;
	const struct frame *frame = &stack->frames.at[start];

	if (stack_top(stack)->binds) {
		finish_binding(stack, to);
	} else if (frame->shown.entry == DSTRACE_ENTRY_SIGNAL && to->site.location->object) {
		/* Go makes a thread call its preemption by changing the context of a signal. */
		if (!is_named(to) || frame[-1].function != to->site.function)
			stack->before_signal = frame->return_address;
		return_from(stack, start);
	} else if (!to->site.location->object || (to->site.entry && (start || !stack->in_fiber))) {
		/* An inline retpoline or a smashed stack; not the end of a fiber's first function.
		 */
		tail_call(stack, from, to);
	} else if (!start) {
		stack_reveal(stack, to, DSTRACE_EXIT_RETURN);
	} else if (is_named(to) && (depth = find_landing(stack, to, 0)) &&
		   (is_kernel_address(to->address) || depth >= start)) {
		if (depth < stack->frames.count)
			return_from(stack, depth);
	} else if (is_kernel_address(to->address) && has_kernel_entry(stack)) {
		/* The tracer stops in one of its functions, and starts again in another. */
		if (frame->shown.entry != DSTRACE_ENTRY_INTERRUPT)
			return_from(stack, start);
		stack_push(stack, DSTRACE_ENTRY_UNSEEN, NULL, to);
	} else {
		stack_restart(stack, to, DSTRACE_EXIT_UNWOUND);
	}
}

/* With no code, only the place where a branch lands says what it was. */
static void guess(struct stack *stack, const struct end *from, const struct end *to)
{
	size_t depth;

	if (to->site.entry) {
		call(stack, from, to);
		return;
	}
	if (from->site.function == to->site.function || match_return(stack, to))
		return;
	depth = find_landing(stack, to, 0);
	if (depth == stack->frames.count)
		return;
	if (!is_named(to))
		call(stack, from, to);
	else if (depth)
		return_from(stack, depth);
	else if (has_kernel_entry(stack))
		tail_call(stack, from, to);
	else
		stack_reveal(stack, to, DSTRACE_EXIT_RETURN);
}

static bool is_interrupt(const struct end *from, const struct end *to)
{
	const struct site *site = &from->site;

	if (!is_kernel_address(to->address))
		return false;
	if (!is_kernel_address(from->address))
		return site->kind != DSTRACE_INSTRUCTION_RETURN || to->site.entry;
	return to->site.role == ROLE_VECTOR && site->function != to->site.function;
}

static bool leaps(struct stack *stack, const struct end *from, const struct end *to)
{
	return !leaps_rule_out(&stack->calls->leaps, from) && stack_leap(stack, from, to);
}

/* clang calls some of the parts of a split function, and such a call has no frame to end. */
static bool follows_call_of_part(struct stack *stack, const struct end *to)
{
	struct sites *sites = &stack->calls->sites;
	struct site call = sites_find(sites, stack->space, to->address - DIRECT_CALL), part;

	if (call.kind != DSTRACE_INSTRUCTION_CALL || !call.direct || call.length != DIRECT_CALL)
		return false;
	part = sites_find(sites, stack->space, to->address + call.displacement);
	return part.function == to->site.function && !part.entry;
}

static void transfer(struct stack *stack, const struct end *from, const struct end *to)
{
	bool local = from->site.function == to->site.function && !to->site.entry;

	switch (from->site.kind) {
	case DSTRACE_INSTRUCTION_CALL:
		if (from->site.role == ROLE_SCHEDULER && !stack_enter_scheduler(stack, from))
			break;
		/* Some calls only fetch their own address, or mislead speculation. */
		if (!local || (!is_named(to) && to->address != from->address + from->site.length))
			call(stack, from, to);
		break;
	case DSTRACE_INSTRUCTION_RETURN:
		if ((local && from->site.location->part && follows_call_of_part(stack, to)) ||
		    leaps(stack, from, to))
			break;
		if (stack->shown.too_deep)
			stack->shown.too_deep--;
		else if (!match_return(stack, to))
			stray_return(stack, from, to);
		break;
	case DSTRACE_INSTRUCTION_UNKNOWN:
		guess(stack, from, to);
		break;
	default:
		if (stack_top(stack)->binds && !from->site.direct)
			finish_binding(stack, to);
		else if (!from->site.direct && from->site.kind == DSTRACE_INSTRUCTION_JUMP &&
			 leaps(stack, from, to))
			break;
		else if (from->site.function != to->site.function)
			jump(stack, from, to);
	}
	if (stack->wants_survey) {
		stack->waiting_from = *from;
		stack->waiting_to = *to;
	}
}

static bool is_passage(const struct site *site)
{
	return site->role == ROLE_STUB || site->role == ROLE_RETPOLINE ||
	       site->role == ROLE_RETURN_THUNK;
}

/* A branch into a stub or a thunk takes effect where it comes out. */
static void pass(struct stack *stack, const struct end *from, const struct end *to)
{
	struct frame *frame = stack_top(stack);
	bool onward = is_passage(&to->site) && from->site.kind != DSTRACE_INSTRUCTION_RETURN;
	size_t depth = stack->frames.count;
	struct end origin;
	bool lazy;

	if (from->site.thunk) {
		/* One that was inlined is reached with no branch. */
		if (!frame->underway) {
			frame->lazy = false;
			frame->origin = *from;
			frame->origin.site.direct = false;
			frame->origin.site.kind = from->site.thunk == ROLE_RETPOLINE
							  ? DSTRACE_INSTRUCTION_JUMP
							  : DSTRACE_INSTRUCTION_RETURN;
		}
		frame->underway = true;
		return;
	}
	if (!frame->underway) {
		if (!onward && !(from->site.kind == DSTRACE_INSTRUCTION_CALL && to->site.relays)) {
			transfer(stack, from, to);
			return;
		}
		frame->underway = true;
		frame->lazy = false;
		frame->origin = *from;
		if (to->site.role == ROLE_RETURN_THUNK)
			frame->origin.site.kind = DSTRACE_INSTRUCTION_RETURN;
		/* longjmp may go through a retpoline, but a jump through the PLT is a tail call. */
		frame->origin.site.direct = to->site.role != ROLE_RETPOLINE;
		return;
	}
	if (to->site.binds && !to->site.entry &&
	    to->site.location->object == from->site.location->object)
		frame->lazy = true;
	else if (!is_passage(&to->site))
		frame->underway = false;
	if (frame->underway)
		return;
	origin = frame->origin;
	lazy = frame->lazy;
	transfer(stack, &origin, to);
	if (lazy && stack->frames.count > depth)
		stack_top(stack)->binds = true;
}

/* Whether the thread can have come from where it last landed to @to, with no branch. */
static bool runs_on_to(struct stack *stack, const struct end *to)
{
	uint64_t address = stack->shown.address;

	if (to->address == address || to->address + SYSCALL_LENGTH == address)
		return true;
	if (to->site.entry || to->address - address > LONGEST_RUN)
		return false;
	while (address < to->address) {
		struct site site = sites_find(&stack->calls->sites, stack->space, address);

		if (!site.length)
			return true;
		if (site.kind == DSTRACE_INSTRUCTION_JUMP ||
		    site.kind == DSTRACE_INSTRUCTION_CALL ||
		    site.kind == DSTRACE_INSTRUCTION_RETURN)
			return false;
		address += site.length;
	}
	return address == to->address;
}

/* Back from the kernel: to where the thread was, to a signal handler, or to a new program. */
static void resume(struct stack *stack, const struct end *to)
{
	struct sites *sites = &stack->calls->sites;
	struct end last = { stack->shown.address,
			    sites_find(sites, stack->space, stack->shown.address) };
	struct frame *frame;

	if (last.site.location != stack->shown.location && stack->shown.location->object) {
		stack_begin_program(stack, to);
		return;
	}
	if (stack->before_signal && to->address - last.address >= RESTORER_LENGTH) {
		last.address = stack->shown.address = stack->before_signal;
		last.site = sites_find(sites, stack->space, last.address);
		stack->before_signal = 0;
	}
	if (runs_on_to(stack, to) || stack->shown.too_deep)
		return;
	if (to->site.role == ROLE_START) {
		stack_begin_program(stack, to);
	} else if (is_named(to) && !to->site.entry) {
		/* sysenter returns to a landing pad, and a handler may change the context. */
		last.site.direct = false;
		last.site.role = ROLE_UNWINDER;
		if (to->site.function != last.site.function)
			jump_into(stack, &last, to);
	} else if ((frame = stack_push(stack, DSTRACE_ENTRY_SIGNAL, &last, to))) {
		frame->return_address = stack->before_signal ?: last.address;
		stack->before_signal = 0;
	}
}

static void leave_kernel(struct stack *stack, const struct end *to)
{
	size_t depth = 0;

	while (depth < stack->frames.count &&
	       !is_kernel_address(stack->frames.at[depth].shown.address))
		depth++;
	if (!depth) {
		stack_reveal(stack, to, DSTRACE_EXIT_RETURN);
		return;
	}
	if (depth < stack->frames.count) {
		const struct dstrace_frame *entry = &stack->frames.at[depth].shown;

		stack->shown.address = entry->site;
		stack->shown.location = entry->site_location;
		/* After an unseen entry, the site is the place to come back to. */
		if (entry->entry != DSTRACE_ENTRY_INTERRUPT)
			stack->shown.location =
				sites_find(&stack->calls->sites, stack->space, entry->site)
					.location;
		return_from(stack, depth);
	}
	if (stack->shown.location)
		resume(stack, to);
}

static void follow(struct stack *stack, uint64_t flags, const struct end *from,
		   const struct end *to)
{
	struct frame *frame;

	if (flags & (DSTRACE_BRANCH_FROM_HIDDEN | DSTRACE_BRANCH_FROM_OUTSIDE) &&
	    is_kernel_address(to->address) && to->site.entry) {
		stack_restart(stack, to, DSTRACE_EXIT_RETURN);
	} else if (flags & DSTRACE_BRANCH_FROM_HIDDEN) {
		resume(stack, to);
	} else if (flags & DSTRACE_BRANCH_FROM_OUTSIDE) {
		stack_top(stack)->underway = false;
		if (to->site.entry)
			call(stack, NULL, to);
		else
			match_return(stack, to);
	} else if (is_interrupt(from, to)) {
		frame = stack_push(stack, DSTRACE_ENTRY_INTERRUPT, from, to);
		if (frame)
			frame->return_address = from->address;
	} else if (is_kernel_address(from->address) && !is_kernel_address(to->address)) {
		leave_kernel(stack, to);
	} else {
		pass(stack, from, to);
	}
}

static bool takes_turn(struct stack *stack, const struct end *from, const struct end *to)
{
	return stack->shown.branches == stack->turn_at && stack_take_turn(stack, from, to);
}

void stack_take_waiting(struct stack *stack)
{
	stack->wants_survey = false;
	if (!takes_turn(stack, &stack->waiting_from, &stack->waiting_to))
		transfer(stack, &stack->waiting_from, &stack->waiting_to);
}

/* Moves @branch on to the first that leads out of stubs and thunks, if that comes before @end. */
static bool leave_passages(struct stack *stack, const struct dstrace_branch **branch,
			   const struct dstrace_branch *end, struct end *to)
{
	for (const struct dstrace_branch *at = *branch;
	     at < end && !(at->flags & DSTRACE_BRANCH_TO_HIDDEN); at++) {
		struct end there = { at->to,
				     sites_find(&stack->calls->sites, stack->space, at->to) };

		if (!is_passage(&there.site)) {
			*branch = at;
			*to = there;
			return true;
		}
	}
	return false;
}

size_t stack_take_branches(struct stack *stack, const struct dstrace_branch *branches, size_t count)
{
	struct sites *sites = &stack->calls->sites;

	/* A return from the kernel may first end the frames of a program that made an exec. */
	if (count && !(branches->flags & DSTRACE_BRANCH_FROM_HIDDEN))
		stack->shown.thread_name = stack->next_name;
	for (const struct dstrace_branch *branch = branches; branch < branches + count; branch++) {
		struct end from = { branch->from, sites_find(sites, stack->space, branch->from) };
		struct end to = { branch->to, sites_find(sites, stack->space, branch->to) };
		bool arrives =
			branch->flags & (DSTRACE_BRANCH_FROM_HIDDEN | DSTRACE_BRANCH_FROM_OUTSIDE);
		bool begins = !stack->frames.count;
		const struct dstrace_branch *first = branch;

		/* A stack that would begin in a stub begins where that leads. */
		if (begins && is_passage(arrives ? &to.site : &from.site))
			arrives |= leave_passages(stack, &branch, branches + count, &to);
		if (begins && !sites->no_memory)
			stack_restart(stack, arrives ? &to : &from, DSTRACE_EXIT_CUT);
		stack->shown.branches += branch - first;
		if (sites->no_memory)
			break;
		stack->shown.branches++;
		if (branch->flags & DSTRACE_BRANCH_TO_HIDDEN)
			to = from;
		else if (!(begins && arrives) && !takes_turn(stack, &from, &to))
			follow(stack, branch->flags, &from, &to);
		stack->shown.address = to.address;
		stack->shown.location = to.site.location;
		stack->shown.thread_name = stack->next_name;
		if (stack->wants_survey)
			return branch + 1 - branches;
	}
	return count;
}
