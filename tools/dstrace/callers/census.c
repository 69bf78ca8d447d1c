// SPDX-License-Identifier: GPL-2.0
/*
 * A real call is a frame that the tracker enters. An inlined one is an address in the straight
 * code between two branches, so the tracker is fed only up to there, and then has the right stack.
 */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dstrace/moments.h>

#include "census.h"
#include "common/array.h"
#include "common/own_code.h"
#include "print/labels.h"

#define LONGEST_RUN (64 << 10)

struct known_place {
	bool judged;
	bool matches;
	uint32_t clear; /* bytes from here in which no wanted inlined call begins */
};

/* The nodes of a stack's outer frames, so that a deep one is not looked up anew at each call. */
struct known_stack {
	const struct stack_node **nodes;
	size_t room;
	size_t valid;
	bool whole;
};

struct known_thread {
	uint64_t start; /* of the straight code that it is in; or 0 */
	const struct dstrace_space *space;
	const struct dstrace_stack *stack;
};

static bool fits(const char *pattern, const char *name)
{
	return name && (!strcmp(pattern, name) || !fnmatch(pattern, name, 0));
}

/* Also without parameters, and without what a compiler adds, as in "parse.isra.0". */
static bool name_fits(const char *pattern, const char *name)
{
	char stem[LABEL_NAME_MAX];

	if (!name || fits(pattern, name))
		return name;
	for (const char *end = name; *end && (end = strpbrk(end + 1, "(."));) {
		(void)snprintf(stem, sizeof(stem), "%.*s", (int)(end - name), name);
		if (fits(pattern, stem))
			return true;
	}
	return false;
}

static bool function_fits(const char *pattern, const struct dstrace_location *location)
{
	if (!location->symbol)
		return false;
	/* Such a piece of a function is called within a call of it. */
	if (strstr(location->symbol, ".part."))
		return !strcmp(pattern, location->symbol);
	return name_fits(pattern, location->function) || fits(pattern, location->short_name) ||
	       fits(pattern, location->whole_symbol ?: location->symbol);
}

static struct known_place *know_place(struct census *census,
				      const struct dstrace_location *location)
{
	struct known_place *place = location ? array_grow(census->places, &census->place_room,
							  location->index, sizeof(*place))
					     : NULL;

	if (!place) {
		census->failure = ENOMEM;
		return NULL;
	}
	census->places = place;
	place += location->index;
	if (!place->judged)
		*place = (struct known_place){
			.judged = true,
			.matches = function_fits(census->function, location),
			.clear = !location->file || is_runtime_object(location->object)
					 ? LONGEST_RUN
					 : 0,
		};
	return place;
}

static struct known_stack *know_stack(struct census *census, const struct dstrace_stack *stack)
{
	struct known_stack *known =
		array_grow(census->stacks, &census->stack_room, stack->index, sizeof(*known));
	const struct stack_node **nodes = NULL;

	if (known) {
		census->stacks = known;
		known += stack->index;
		nodes = array_grow(known->nodes, &known->room, stack->depth,
				   sizeof(struct stack_node *));
	}
	if (!nodes) {
		census->failure = ENOMEM;
		return NULL;
	}
	known->nodes = nodes;
	return known;
}

/* Adds @node, whose place is inside @call, after the frames that @call is inlined into. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as calls are inlined */
static struct stack_node *add_nodes(struct census *census, struct stack_node node,
				    const struct dstrace_inlined *call)
{
	if (call) {
		struct stack_node outer = node;

		outer.file = call->call_file;
		outer.line = call->call_line;
		node.caller = add_nodes(census, outer, call->outer);
		node.inlined = call->function;
		node.entry = DSTRACE_ENTRY_CALL;
		node.guessed = false;
	}
	return stack_tree_find(&census->tree, &node);
}

/* Of @frame, at @place; or at an unknown line if that is NULL. */
static struct stack_node node_of(const struct stack_node *caller, const struct dstrace_frame *frame,
				 const struct dstrace_location *place)
{
	return (struct stack_node){
		.caller = caller,
		.location = place ?: frame->location,
		.file = place ? place->file : NULL,
		.line = place ? place->line : 0,
		.entry = frame->entry == DSTRACE_ENTRY_UNSEEN ? DSTRACE_ENTRY_CALL : frame->entry,
		.guessed = frame->guessed || frame->depth_guessed || frame->fiber_guessed,
	};
}

/* The node of the caller of the innermost frame; NULL if there is no room. */
static const struct stack_node *find_caller(struct census *census,
					    const struct dstrace_stack *stack)
{
	struct known_stack *known = know_stack(census, stack);

	if (!known)
		return NULL;
	if (known->whole != stack->whole)
		known->valid = 0;
	known->whole = stack->whole;
	known->nodes[0] = stack_tree_root(&census->tree, stack->whole);
	for (; known->valid + 1 < stack->depth; known->valid++) {
		size_t i = known->valid;
		const struct dstrace_location *site =
			dstrace_stack_frame(stack, i + 1)->site_location;
		const struct dstrace_inlined *call = NULL;

		if (site && dstrace_symbols_inlined(census->tracker.symbols, site, &call, NULL))
			census->failure = ENOMEM;
		known->nodes[i + 1] = add_nodes(
			census, node_of(known->nodes[i], dstrace_stack_frame(stack, i), site),
			call);
	}
	return known->nodes[stack->depth - 1];
}

static void enter(void *context, const struct tracked_frame *tracked)
{
	const struct dstrace_frame *frame = tracked->frame;
	const struct dstrace_stack *stack = tracked->stack;
	struct census *census = context;
	const struct known_place *place = know_place(census, frame->location);
	struct known_stack *known = know_stack(census, stack);
	struct stack_node node;

	if (!place || !known)
		return;
	/* The frames outside the outermost wanted one may have changed unnoticed. */
	if (!tracked->depth)
		known->valid = 0;
	else if (known->valid > stack->depth - 2)
		known->valid = stack->depth - 2;
	if (!place->matches || frame->resumed)
		return;
	if ((frame->location->function_offset && frame->entry != DSTRACE_ENTRY_CALL) ||
	    (frame->location->part && frame->entry == DSTRACE_ENTRY_UNSEEN)) {
		census->unseen += frame->entry == DSTRACE_ENTRY_UNSEEN;
		return;
	}
	node = node_of(find_caller(census, stack), frame, frame->location);
	stack_tree_count(&census->tree, stack_tree_find(&census->tree, &node));
}

static void count_inlined(struct census *census, const struct dstrace_stack *stack,
			  const struct dstrace_location *location,
			  const struct dstrace_inlined *call)
{
	const struct call_tracker *tracker = &census->tracker;
	struct stack_node node;

	if (!stack || !stack->depth || stack->too_deep || stack->index >= tracker->room ||
	    !tracker->roots[stack->index])
		return;
	node = node_of(find_caller(census, stack), dstrace_stack_frame(stack, stack->depth - 1),
		       NULL);
	node.location = location;
	stack_tree_count(&census->tree, add_nodes(census, node, call));
}

/* Whether a wanted inlined call begins on @thread's way to @end. With @count, it counts each. */
static bool scan(struct census *census, const struct known_thread *thread, uint64_t end, bool count)
{
	struct dstrace_symbols *symbols = census->tracker.symbols;
	const struct dstrace_location *start, *last;
	const struct dstrace_inlined *call;
	struct known_place *place;
	bool found = false;

	if (!thread->start || end - thread->start >= LONGEST_RUN)
		return false;
	start = dstrace_symbols_find(symbols, thread->space, thread->start);
	place = know_place(census, start);
	if (!place || end - thread->start < place->clear)
		return false;
	last = dstrace_symbols_find(symbols, thread->space, end);
	if (!last || last->symbol != start->symbol)
		return false;
	for (size_t i = 0;; i++) {
		if (dstrace_symbols_inlined_after(symbols, start, end - thread->start + 1, i, &call,
						  NULL))
			census->failure = ENOMEM;
		if (!call)
			break;
		if (!name_fits(census->function, call->function))
			continue;
		found = true;
		if (count)
			count_inlined(census, thread->stack,
				      dstrace_symbols_find(symbols, thread->space,
							   thread->start + call->entry_offset -
								   start->offset)
					      ?: start,
				      call);
	}
	if (!found)
		place->clear = end - thread->start + 1;
	return found;
}

/* A return from an interrupt comes from nowhere, and the straight code goes on. */
static bool resumes(const struct known_thread *thread, const struct dstrace_branch *branch)
{
	return thread->start && branch->from - thread->start >= LONGEST_RUN &&
	       branch->to - thread->start < LONGEST_RUN;
}

static size_t take_part(void *context, const struct dstrace_item *item)
{
	struct census *census = context;
	struct known_thread *thread = &census->threads[item->thread->index];

	thread->space = item->space;
	thread->stack = dstrace_calls_stack(census->tracker.calls, item);
	for (size_t i = 0; i < item->count; i++) {
		const struct dstrace_branch *branch = &item->branches[i];

		if (scan(census, thread, branch->from, !i) && i)
			return i;
		if (!resumes(thread, branch))
			thread->start = branch->to;
	}
	return item->count;
}

static void take_item(void *context, const struct dstrace_item *item)
{
	struct census *census = context;

	if (item->type == DSTRACE_ITEM_GAP && dstrace_loss_info(item->loss)->lost_data)
		census->threads[item->thread->index].start = 0;
}

/* Of @thread, or of all if that is NULL. */
static int read_trace(struct census *census, const struct dstrace_thread *thread, uint64_t last,
		      struct dstrace_error *error)
{
	const struct dstrace_cursor_options options = { .size = sizeof(options),
							.thread = thread,
							.last = last };
	struct call_tracker *tracker = &census->tracker;
	const struct dstrace_moment *moment;
	int err = call_tracker_run(tracker, &options, error);

	if (err)
		return err;
	/* A crash may come before the next branch. */
	for (size_t i = 0; (moment = dstrace_trace_moment(tracker->trace, i)); i++) {
		if (moment->kind == DSTRACE_MOMENT_FATAL && (!thread || moment->thread == thread))
			scan(census, &census->threads[moment->thread->index],
			     moment->registers[DSTRACE_REG_IP], true);
	}
	call_tracker_finish(tracker);
	return census->failure ? cli_no_memory(error) : 0;
}

int census_take(struct census *census, uint64_t last, struct dstrace_error *error)
{
	struct call_tracker *tracker = &census->tracker;
	size_t threads = dstrace_trace_info(tracker->trace)->threads;
	int err = 0;

	census->threads = calloc(threads + 1, sizeof(*census->threads));
	if (!census->threads)
		return cli_no_memory(error);
	tracker->failure = &census->failure;
	tracker->context = census;
	tracker->enter = enter;
	tracker->item = take_item;
	tracker->part = take_part;
	if (!last)
		err = read_trace(census, NULL, 0, error);
	for (size_t i = 0; last && i < threads && !err; i++)
		err = read_trace(census, dstrace_trace_thread(tracker->trace, i), last, error);
	stack_tree_sort(&census->tree);
	return err ?: dstrace_trace_check(tracker->trace, error);
}

void census_free(struct census *census)
{
	for (size_t i = 0; i < census->stack_room; i++)
		free(census->stacks[i].nodes);
	free(census->stacks);
	free(census->places);
	free(census->threads);
	stack_tree_free(&census->tree);
	call_tracker_close(&census->tracker);
}
