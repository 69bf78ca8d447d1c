// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Rebuilding call stacks from branches: the calls of <dstrace/calls.h>, and a stack for each
 * thread.
 */
#include "base/error.h"
#include "base/loss.h"
#include "calls/branches.h"
#include "calls/solver.h"
#include "calls/start.h"
#include "perf_read/trace.h"
#include "symbols/symbols.h"

static int cpu_of(const struct dstrace_item *item)
{
	return item->thread->tid > 0 ? -1 : item->cpu;
}

static uint64_t key_of(const struct dstrace_item *item)
{
	return (uint64_t)item->thread->index << 32 | (uint32_t)cpu_of(item);
}

static struct stack *find_stack(struct dstrace_calls *calls, struct table *stacks,
				const struct dstrace_item *item)
{
	struct stack *stack = table_get(stacks, key_of(item));

	if (stack)
		return stack;
	stack = arena_alloc(&calls->sites.arena, sizeof(*stack));
	if (!stack)
		return NULL;
	stack->calls = calls;
	stack->key = key_of(item);
	stack->shown = (struct dstrace_stack){
		.size = sizeof(stack->shown),
		.index = stacks->count,
		.thread = item->thread,
		.cpu = cpu_of(item),
		.thread_name = item->thread_name,
	};
	return table_put(stacks, stack->key, stack) ? stack : NULL;
}

/* A forked process goes on with the frames of its parent, which are not in its own trace. */
static bool starts_with_no_frames(const struct dstrace_calls *calls,
				  const struct dstrace_item *item)
{
	const struct dstrace_thread *thread = item->thread;
	const struct machine *machine = &symbols_trace(calls->sites.symbols)->machine;

	return !thread->overwritten &&
	       !(thread->tid == thread->pid && machine->tasks.at[thread->index]->creator) &&
	       was_traced_from_start(calls->sites.symbols, item, item->branches->to);
}

/* Returns how many of the branches it took. */
static size_t take_item(struct dstrace_calls *calls, struct stack *stack,
			const struct dstrace_item *item)
{
	if (item->type == DSTRACE_ITEM_GAP && loss_lost_data(item->loss)) {
		stack_pop_to(stack, 0, DSTRACE_EXIT_CUT);
		stack->begun = true;
	}
	if (item->type != DSTRACE_ITEM_BRANCHES || !item->count)
		return 0;
	if (!stack->begun)
		stack->at_start = starts_with_no_frames(calls, item);
	stack->begun = true;
	if (calls->timed && item->time > stack->shown.time)
		stack->shown.time = item->time;
	stack->space = item->space;
	stack->next_name = item->thread_name;
	stack->shown.mappings_lost = item->mappings_lost;
	return stack_take_branches(stack, item->branches, item->count);
}

/* Damage to the trace only ends this early, since the caller's own cursor reports it. */
static void follow_all(struct dstrace_calls *calls, struct table *stacks)
{
	const struct dstrace_cursor_options options = { .size = sizeof(options) };
	/* Symbols only read their trace, and so hold it as const. */
	struct dstrace_trace *trace = (struct dstrace_trace *)symbols_trace(calls->sites.symbols);
	struct survey *survey = calls->survey;
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	uint64_t items = 0;

	if (dstrace_cursor_open(trace, &options, &cursor, NULL))
		return;
	while (!survey->no_memory && !calls->sites.no_memory &&
	       dstrace_cursor_next(cursor, &item, NULL) > 0) {
		struct stack *stack = find_stack(calls, stacks, item);
		struct route *route = survey_route(survey, key_of(item), item->thread);

		if (!stack || !route) {
			survey->no_memory = true;
			break;
		}
		stack->surveys = true;
		stack->route = route;
		if (item->type == DSTRACE_ITEM_BRANCHES)
			route_set_time(route, calls->timed ? item->time : ++items);
		take_item(calls, stack, item);
		route->branches = stack->shown.branches;
	}
	dstrace_cursor_close(cursor);
}

static bool make_survey(struct dstrace_calls *calls)
{
	const struct dstrace_calls_observer observer = calls->observer;
	struct table stacks = { 0 };

	calls->survey = calloc(1, sizeof(*calls->survey));
	if (!calls->survey)
		return false;
	calls->observer = (struct dstrace_calls_observer){ 0 };
	follow_all(calls, &stacks);
	calls->observer = observer;
	for (size_t i = 0; i < stacks.room; i++) {
		const struct stack *stack = stacks.slots[i].value;

		if (stack)
			free(stack->frames.at);
	}
	free(stacks.slots);
	return survey_solve(calls->survey);
}

/* Also in mid-pass, where the last branch may be waiting for its turn. */
static void join_route(struct stack *stack)
{
	struct route *route = table_get(&stack->calls->survey->by_thread, stack->key);

	stack->has_route = true;
	if (!route || !route->switches)
		return;
	stack->route = route;
	stack->skipped =
		stack->last && stack->last < route->branches ? route->branches - stack->last : 0;
	stack_aim(stack,
		  route_find(route, stack->skipped + stack->shown.branches - stack->wants_survey));
}

static struct stack *use_stack(struct dstrace_calls *calls, const struct dstrace_item *item)
{
	struct stack *stack = find_stack(calls, &calls->stacks, item);

	if (!stack || (!stack->in_use && !array_add(&calls->in_use, stack)))
		return NULL;
	stack->in_use = true;
	return stack;
}

int dstrace_calls_feed(struct dstrace_calls *calls, const struct dstrace_item *item,
		       struct dstrace_error *error)
{
	struct stack *stack = use_stack(calls, item);
	size_t taken;

	if (!stack)
		return dstrace_no_memory(error);
	if (calls->survey && !stack->has_route)
		join_route(stack);
	taken = take_item(calls, stack, item);
	if (stack->wants_survey && !make_survey(calls)) {
		calls->sites.no_memory = true;
	} else if (stack->wants_survey) {
		join_route(stack);
		stack_take_waiting(stack);
		stack_take_branches(stack, item->branches + taken, item->count - taken);
	}
	return calls->sites.no_memory ? dstrace_no_memory(error) : 0;
}

int dstrace_calls_set_last(struct dstrace_calls *calls, const struct dstrace_thread *thread,
			   uint64_t last, struct dstrace_error *error)
{
	const struct dstrace_item item = { .cpu = -1,
					   .thread = thread,
					   .thread_name = thread->name };
	struct stack *stack = use_stack(calls, &item);

	if (!stack)
		return dstrace_no_memory(error);
	stack->last = last;
	return 0;
}

void dstrace_calls_finish(struct dstrace_calls *calls)
{
	for (size_t i = 0; i < calls->in_use.count; i++)
		stack_pop_to(calls->in_use.at[i], 0, DSTRACE_EXIT_CUT);
}

static void rewind_stack(struct stack *stack)
{
	free(stack->known.at);
	free(stack->frames.at);
	stack->known = stack->found;
	stack->found = (callers_t){ 0 };
	stack->frames = (typeof(stack->frames)){ 0 };
	stack->next_known = stack->shown.depth = 0;
	stack->shown.too_deep = stack->shown.time = stack->shown.branches = 0;
	stack->shown.fiber = stack->shown.turn = stack->last = stack->turn_at = 0;
	stack->shown.fiber_guessed = stack->has_route = stack->off_route = false;
	stack->route = NULL;
	stack->begun = false;
	stack->in_use = stack->known.at;
}

int dstrace_calls_rewind(struct dstrace_calls *calls, const struct dstrace_calls_observer *observer,
			 struct dstrace_error *error)
{
	size_t kept = 0;

	for (size_t i = 0; i < calls->in_use.count; i++) {
		struct stack *stack = calls->in_use.at[i];

		rewind_stack(stack);
		if (stack->in_use)
			calls->in_use.at[kept++] = stack;
	}
	calls->in_use.count = kept;
	calls->observer = (struct dstrace_calls_observer){ 0 };
	if (!observer)
		return 0;
	return dstrace_copy_struct(&calls->observer, sizeof(calls->observer), observer, error);
}

const struct dstrace_stack *dstrace_calls_stack(const struct dstrace_calls *calls,
						const struct dstrace_item *item)
{
	return table_get(&calls->stacks, key_of(item));
}

const struct dstrace_frame *dstrace_stack_frame(const struct dstrace_stack *stack, size_t index)
{
	return index < stack->depth ? &((const struct stack *)stack)->frames.at[index].shown : NULL;
}

const struct dstrace_instruction *dstrace_calls_instruction(struct dstrace_calls *calls,
							    const struct dstrace_space *space,
							    uint64_t address)
{
	sites_disassemble(&calls->sites, space, address, &calls->instruction);
	return calls->sites.no_memory ? NULL : &calls->instruction;
}

int dstrace_calls_open(struct dstrace_symbols *symbols, struct dstrace_calls **result,
		       struct dstrace_error *error)
{
	struct dstrace_calls *calls = calloc(1, sizeof(*calls));

	*result = NULL;
	if (!calls || !sites_open(&calls->sites, symbols)) {
		free(calls);
		return dstrace_no_memory(error);
	}
	calls->timed = dstrace_trace_info(symbols_trace(symbols))->timed;
	*result = calls;
	return 0;
}

void dstrace_calls_close(struct dstrace_calls *calls)
{
	if (!calls)
		return;
	for (size_t i = 0; i < calls->in_use.count; i++) {
		struct stack *stack = calls->in_use.at[i];

		free(stack->frames.at);
		free(stack->found.at);
		free(stack->known.at);
	}
	free(calls->in_use.at);
	free(calls->stacks.slots);
	survey_close(calls->survey);
	leaps_close(&calls->leaps);
	sites_close(&calls->sites);
	free(calls);
}
