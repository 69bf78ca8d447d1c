// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>

#include "calls/pool.h"
#include "calls/solver.h"

#define MOST_CALLERS (DSTRACE_CALLS_MAX_DEPTH / 2)

enum attempt {
	ATTEMPT_IN_TIME,
	ATTEMPT_ANY_TIME, /* also stacks that seem to have been suspended later */
	ATTEMPT_LAST,	  /* if none fits, its callers are unknown */
};

/* A thread, between two turns. */
struct runner {
	struct route *route;
	struct suspended own; /* the stack that it has */
	struct suspended
		before; /* the one that called Go's scheduler, unless that is in the pool */
};

struct solver {
	struct survey *survey;
	struct pool pool;
	uint32_t order;

	/* The turn at hand. */
	struct runner *runner;
	struct turn *turn;
	enum attempt attempt;
	struct evidence evidence;
	const struct landing *landings[MOST_CALLERS];
};

static struct turn *next_turn(const struct runner *runner)
{
	struct route *route = runner->route;

	return route->solved < route->turns.count && route->turns.at[route->solved].landings
		       ? &route->turns.at[route->solved]
		       : NULL;
}

static uint32_t add_fiber(struct solver *solver)
{
	struct survey *survey = solver->survey;

	survey->no_memory |= !array_add(&survey->fibers, (struct fiber){ 0 });
	return survey->fibers.count - 1;
}

/* Returns whether @stack can be resumed. */
static bool suspend(struct solver *solver, const struct suspended *stack, bool surely)
{
	uint64_t address;

	if (!stack->chain)
		return false;
	address = chain_resumes_at(stack->chain, &solver->survey->targets);
	if (!address && solver->turn->kind != TURN_SWAP)
		return false;
	/* An exception can still be thrown into a stack that is never returned to. */
	pool_add(&solver->pool, stack, address ?: 1, surely && address, solver->runner->route,
		 solver->turn->earliest);
	return true;
}

static const struct link *root_at(struct solver *solver, const struct end *at, enum root root)
{
	const struct frame frame = {
		.shown = { .address = at->address, .location = at->site.location },
		.function = at->site.function,
	};

	return chains_link(&solver->survey->chains, (struct link){ .root = root, .frame = frame });
}

static void skip_landing(struct solver *solver)
{
	solver->evidence = (struct evidence){ solver->landings + 1,
					      solver->turn->landings->count - 1, false, false };
}

/* If the trace has every switch, a stack that is missing has the frames of one that was there. */
static bool recall(struct solver *solver, struct suspended *stack)
{
	return !solver->pool.is_partial &&
	       pool_recall(&solver->pool, solver->evidence.at[0]->end.address, &solver->evidence,
			   stack);
}

/* @chain, with its link @outermost as that. */
static const struct link *forget_callers(struct chains *chains, const struct link *chain,
					 const struct link *outermost)
{
	const struct frame *frame = &outermost->frame;
	const struct link root = {
		.frame = { .shown = { .address = frame->shown.address,
				      .location = frame->shown.location },
			   .function = frame->function,
			   .setjmp_return = frame->setjmp_return },
	};

	return chains_graft(chains, chain, outermost->depth, chains_link(chains, root));
}

/* Gives @stack other callers where the turn has shown its guessed ones to be wrong. */
static struct fit amend(struct solver *solver, struct suspended *stack)
{
	struct chains *chains = &solver->survey->chains;
	struct fit fit = fit_chain(stack->chain, stack->doubt, &solver->evidence);

	for (uint32_t tried = UINT32_MAX; fit.rank == FIT_AMENDED || fit.rank == FIT_NONE;) {
		const struct link *called = called_link(fit.last), *base, *chain = NULL;
		const struct landing *landing = solver->evidence.at[fit.used];
		struct suspended like;
		bool is_only;

		base = pool_find_frame(&solver->pool, landing->end.address, &is_only);
		if (base && tried != fit.used && base->frame.function == fit.last->frame.function)
			chain = chains_graft(chains, stack->chain, fit.last->depth, base);
		if (chain)
			pool_trade(&solver->pool, chains, solver->runner->route, stack, fit.last,
				   base);
		stack->doubt = chain ? called_link(base)->depth - 1 : 0;
		if (!chain && recall(solver, &like)) {
			chain = like.chain;
			stack->doubt = like.doubt;
		}
		if (!chain)
			chain = forget_callers(chains, stack->chain, called);
		if (!chain)
			break;
		tried = fit.used;
		solver->turn->switches = solver->turn->suspends = solver->turn->guessed = true;
		stack->chain = chain;
		fit = fit_chain(chain, stack->doubt, &solver->evidence);
	}
	return fit;
}

/* The frames that the turn returned to are certain, and so are callers that only they have. */
static void settle_doubt(struct solver *solver, struct suspended *stack, const struct fit *fit)
{
	bool is_only = false;

	if (fit->last->depth > stack->doubt || !fit->used)
		return;
	pool_find_frame(&solver->pool, solver->evidence.at[fit->used - 1]->end.address, &is_only);
	stack->doubt = is_only ? 0 : fit->last->depth - 1;
}

static void add_callers(struct solver *solver, struct suspended *stack, uint32_t first)
{
	struct fiber *fiber = &solver->survey->fibers.at[stack->fiber];

	for (uint32_t i = first; i < solver->evidence.count && stack->revealed < MOST_CALLERS;
	     i++) {
		struct landing caller = *solver->evidence.at[i];

		/* A copy of a stack has the number of the original until it first runs. */
		if (!stack->fiber ||
		    stack->revealed != (fiber->callers ? fiber->callers->count : 0))
			return;
		caller.earlier = fiber->callers;
		fiber->callers = chains_landing(&solver->survey->chains, caller) ?: fiber->callers;
		stack->revealed++;
	}
}

/* The stack at the end of the turn, whose own outermost frame is @base. */
static const struct link *join(struct solver *solver, struct link base, const struct link *left)
{
	struct chains *chains = &solver->survey->chains;
	const struct link *root = left;

	while (root->outer)
		root = root->outer;
	base.left_at = root->left_at;
	base.frame.setjmp_return = root->frame.setjmp_return ?: base.frame.setjmp_return;
	return chains_graft(chains, left, 1, chains_link(chains, base));
}

/* The turn runs on @stack. */
static void run_on(struct solver *solver, struct suspended stack)
{
	struct turn *turn = solver->turn;
	const struct link *left = turn->chain, *base;
	struct fit fit;

	turn->chain = solver->runner->own.chain = NULL;
	if (!stack.chain)
		return;
	fit = amend(solver, &stack);
	if (stack.fiber == FIBER_UNNUMBERED) {
		stack.fiber = add_fiber(solver);
		stack.revealed = 0;
	}
	settle_doubt(solver, &stack, &fit);
	turn->chain = stack.chain;
	turn->fiber = stack.fiber;
	turn->doubt = stack.doubt;
	turn->revealed = stack.revealed;
	turn->depth = solver->evidence.leaps ? fit.first_depth : stack.chain->depth;
	solver->survey->fibers.at[stack.fiber].guessed |= turn->guessed;
	base = fit.last;
	if (fit.used < solver->evidence.count) {
		if (fit.rank == FIT_BEYOND)
			add_callers(solver, &stack, fit.used);
		base = root_at(solver, &turn->landings->end, base->root);
		stack.doubt = 0;
	}
	stack.chain = left && base ? join(solver, *base, left) : NULL;
	solver->runner->own = stack;
}

static void switch_to(struct solver *solver, struct suspended stack)
{
	solver->turn->switches = solver->runner->route->switches = true;
	solver->turn->suspends = suspend(solver, &solver->runner->own, true);
	run_on(solver, stack);
}

/* A stack that has only the frame where the turn began. */
static struct suspended begin_stack(struct solver *solver, enum root root)
{
	skip_landing(solver);
	return (struct suspended){ .chain = root_at(solver, &solver->landings[0]->end, root),
				   .fiber = root == ROOT_THREAD ? 0 : FIBER_UNNUMBERED };
}

static void start(struct solver *solver)
{
	const struct dstrace_thread *thread = solver->runner->route->thread;
	bool whole = solver->turn->whole && solver->evidence.count == 1;

	/* An exec leaves no other thread. */
	if (whole && thread->tid == thread->pid)
		pool_clear(&solver->pool);
	solver->pool.is_partial |= !whole;
	solver->runner->before.chain = NULL;
	run_on(solver, begin_stack(solver, whole ? ROOT_THREAD : ROOT_UNKNOWN));
}

static void enter_scheduler(struct solver *solver)
{
	struct runner *runner = solver->runner;

	runner->before = runner->own;
	switch_to(solver, begin_stack(solver, ROOT_THREAD));
	if (solver->turn->suspends)
		runner->before.chain = NULL;
	solver->turn->suspends = true;
}

static void fork_stack(struct solver *solver)
{
	struct suspended copy = solver->runner->own;

	copy.fiber = FIBER_UNNUMBERED;
	switch_to(solver, copy);
}

static struct fit fit_own(struct solver *solver, const struct suspended *stack, bool widely)
{
	struct evidence evidence = solver->evidence;

	evidence.widely = widely;
	return stack->chain ? fit_chain(stack->chain, stack->doubt, &evidence) : (struct fit){ 0 };
}

/* The frames that a longjmp leaves may be a coroutine that began as a plain call. */
static void stay(struct solver *solver, const struct fit *fit)
{
	struct suspended left = solver->runner->own;
	const struct link *link = left.chain;

	while (link && link->depth > fit->first_depth && !link->frame.setjmp_return)
		link = link->outer;
	left.fiber = FIBER_UNNUMBERED;
	if (solver->turn->kind == TURN_AWAY && link && link->depth > fit->first_depth)
		suspend(solver, &left, false);
	/* The later returns of the turn tell better than its first branch where that lands. */
	solver->turn->switches = solver->turn->suspends =
		solver->evidence.widely && fit->first_depth && fit->used > 1;
	run_on(solver, solver->runner->own);
	/* No other stack has run since the last turn, so what settles this one settles that. */
	if (!solver->turn->guessed)
		solver->turn[-1].doubt = MIN(solver->turn[-1].doubt, solver->turn->doubt);
}

static enum fit_rank search(struct solver *solver, uint64_t address)
{
	return pool_search(&solver->pool, address, &solver->evidence, solver->runner->route,
			   solver->attempt == ATTEMPT_ANY_TIME ? UINT64_MAX : solver->turn->latest);
}

static void resume_found(struct solver *solver)
{
	uint32_t own = solver->runner->own.fiber;
	bool *goes_home = &solver->survey->fibers.at[own].goes_home;
	struct suspended stack;

	solver->turn->guessed = pool_take(&solver->pool, solver->runner->route, *goes_home, &stack);
	solver->turn->guessed |= solver->attempt == ATTEMPT_ANY_TIME;
	if (own && !solver->turn->guessed)
		*goes_home = !stack.fiber;
	switch_to(solver, stack);
}

/* A thread that is held up between readings of the clock may find its stack taken for an equal one.
 */
static void resume_missing(struct solver *solver)
{
	struct suspended stack;

	solver->turn->guessed = recall(solver, &stack);
	switch_to(solver, solver->turn->guessed ? stack : begin_stack(solver, ROOT_UNKNOWN));
}

/* After a leap to a function: that is a new fiber, unless it returns into a suspended one. */
static void begin_fiber(struct solver *solver)
{
	const struct landing *next = solver->evidence.count > 1 ? solver->landings[1] : NULL;

	skip_landing(solver);
	if (next && solver->turn->kind == TURN_SWAP && (next->follows_call || next->unwound) &&
	    search(solver, next->unwound ? 0 : next->end.address)) {
		solver->turn->on_top = true;
		resume_found(solver);
	} else {
		bool has_callers = next && next->follows_call && solver->pool.is_partial;

		solver->turn->is_new = true;
		switch_to(solver, begin_stack(solver, has_callers ? ROOT_UNKNOWN : ROOT_FIBER));
	}
}

/* False if no stack fits, unless that is the last attempt. */
static bool leap(struct solver *solver)
{
	const struct landing *first = solver->landings[0];
	struct runner *runner = solver->runner;
	const struct turn *turn = solver->turn;
	const struct link *chain = runner->own.chain;
	struct fit own = fit_own(solver, &runner->own, false);
	/* With the same address in its own frames, a longjmp is an exception unless it is known
	 * better. */
	bool throws = turn->kind == TURN_AWAY && own.first_depth && own.rank && !turn->yields &&
		      !pool_is_switch(&solver->pool, first->end.address);

	if (!throws && search(solver, first->end.address) >= MAX(own.rank, FIT_AMENDED)) {
		resume_found(solver);
		return true;
	}
	if (!own.first_depth && (first->end.site.entry || turn->kind == TURN_RESUME ||
				 (turn->kind == TURN_SWAP && !first->follows_call)))
		own.rank = FIT_NONE;
	/* A table of jumps after alloca() looks like a swap. */
	if (!own.rank && !first->end.site.entry &&
	    (turn->kind == TURN_AWAY || (chain && is_named(&first->end) &&
					 chain->frame.function == first->end.site.function))) {
		own = fit_own(solver, &runner->own, true);
		solver->evidence.widely = own.rank;
	}
	if (own.rank) {
		stay(solver, &own);
	} else if (!first->end.site.entry && fit_own(solver, &runner->before, true).first_depth) {
		/* Go recovers from a panic by way of its scheduler. */
		solver->evidence.widely = true;
		switch_to(solver, runner->before);
	} else if (!first->follows_call && (first->end.site.entry || !is_named(&first->end) ||
					    !solver->pool.is_partial || turn->kind == TURN_SWAP)) {
		begin_fiber(solver);
	} else if (solver->attempt == ATTEMPT_LAST) {
		resume_missing(solver);
	} else {
		return false;
	}
	return true;
}

static bool solve_turn(struct solver *solver, struct runner *runner, enum attempt attempt)
{
	struct turn *turn = next_turn(runner);

	solver->runner = runner;
	solver->turn = turn;
	solver->attempt = attempt;
	solver->evidence =
		(struct evidence){ solver->landings, turn->landings->count, true, false };
	for (const struct landing *landing = turn->landings; landing; landing = landing->earlier)
		solver->landings[landing->count - 1] = landing;
	if (turn->kind == TURN_START)
		start(solver);
	else if (turn->kind == TURN_SCHEDULER)
		enter_scheduler(solver);
	else if (turn->kind == TURN_FORK && fit_own(solver, &runner->own, false).rank)
		fork_stack(solver);
	else if (!leap(solver))
		return false;
	turn->landings = solver->landings[0];
	turn->order = ++solver->order;
	runner->route->solved += !solver->survey->chains.full;
	return true;
}

/* Times are rough. So stacks are suspended as early as they can have been, and resumed as late. */
static uint64_t due_time(const struct runner *runner)
{
	const struct turn *turn = next_turn(runner);

	return turn->kind <= TURN_SCHEDULER ? turn->earliest : turn->latest;
}

/* If no stack fits @first, a thread whose turn may have come before has yet to suspend it. */
static void solve_first(struct solver *solver, struct runner *runners, size_t count,
			struct runner *first)
{
	if (solve_turn(solver, first, ATTEMPT_IN_TIME))
		return;
	for (struct runner *other = runners; other < runners + count; other++) {
		if (other != first && next_turn(other)->earliest <= next_turn(first)->latest &&
		    solve_turn(solver, other, ATTEMPT_IN_TIME))
			return;
	}
	if (solver->pool.is_partial || !solve_turn(solver, first, ATTEMPT_ANY_TIME))
		solve_turn(solver, first, ATTEMPT_LAST);
}

static void solve_process(struct solver *solver, struct runner *runners, size_t count)
{
	while (!solver->survey->chains.full && !solver->survey->no_memory) {
		struct runner *first = runners;

		for (size_t i = count; i--;) {
			if (!next_turn(&runners[i]))
				runners[i] = runners[--count];
		}
		if (!count)
			break;
		for (size_t i = 1; i < count; i++) {
			if (due_time(&runners[i]) < due_time(first))
				first = &runners[i];
		}
		solve_first(solver, runners, count, first);
	}
	pool_clear(&solver->pool);
}

static int compare_runners(const void *left, const void *right)
{
	const struct dstrace_thread *a = ((const struct runner *)left)->route->thread;
	const struct dstrace_thread *b = ((const struct runner *)right)->route->thread;

	return (a->pid > b->pid) - (a->pid < b->pid)
		       ?: (a->index > b->index) - (a->index < b->index);
}

bool survey_solve(struct survey *survey)
{
	size_t count = survey->routes.count;
	struct runner *runners = calloc(count + 1, sizeof(*runners));
	struct solver *solver = calloc(1, sizeof(*solver));

	if (runners && solver) {
		solver->survey = survey;
		add_fiber(solver);
		for (size_t i = 0; i < count; i++)
			runners[i].route = survey->routes.at[i];
		qsort(runners, count, sizeof(*runners), compare_runners);
		for (size_t first = 0, end = 0; first < count; first = end) {
			while (end < count &&
			       runners[end].route->thread->pid == runners[first].route->thread->pid)
				end++;
			solve_process(solver, runners + first, end - first);
		}
	}
	survey->no_memory |= !runners || !solver || solver->pool.no_memory;
	free(runners);
	free(solver);
	return !survey->no_memory;
}
