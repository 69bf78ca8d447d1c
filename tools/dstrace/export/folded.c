// SPDX-License-Identifier: GPL-2.0
/*
 * Folded stacks: a line "thread;outer;inner COUNT" for the branches taken in each stack. The format
 * has no comments, so what is not known is told by frames of our own, with names in brackets.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common/array.h"
#include "conversion.h"
#include "stack_tree.h"

/* Where in the tree a call stack is now. */
struct stack_position {
	uint32_t node;
	size_t first;	     /* the index in the stack of the outermost wanted frame */
	size_t depth;	     /* of the wanted frames */
	uint64_t counted;    /* branches of the stack */
	uint64_t item_start; /* likewise, before the latest item */

	/* What @node lies under. */
	const char *thread_name;
	bool mappings_lost;
};

struct folder {
	struct call_tracker tracker;
	struct labels names;
	struct stack_tree tree;
	struct stack_position *positions; /* by stack */
	size_t room;
};

static uint32_t find_thread(struct stack_tree *tree, const struct dstrace_thread *thread,
			    const char *name)
{
	if (!*name)
		name = thread->tid ? "unknown" : "idle";
	return stack_tree_named(tree, 0, name, 0);
}

static void go_to_root(struct folder *folder, struct stack_position *position,
		       const struct dstrace_stack *stack)
{
	struct stack_tree *tree = &folder->tree;
	uint32_t node = find_thread(tree, stack->thread, stack->thread_name);

	if (stack->mappings_lost)
		node = stack_tree_named(tree, node, "[names in doubt]", 0);
	if (!stack->whole && !filter_has_patterns(folder->tracker.filter))
		node = stack_tree_named(tree, node, "[unknown callers]", 0);
	position->node = node;
	position->depth = 0;
	position->thread_name = stack->thread_name;
	position->mappings_lost = stack->mappings_lost;
}

static void descend(struct folder *folder, struct stack_position *position,
		    const struct dstrace_frame *frame)
{
	struct stack_tree *tree = &folder->tree;
	size_t depth = ++position->depth;
	uint32_t node = position->node, child;

	/* The node stands for frames that have none. */
	if (!node || tree->nodes[node].depth + 1U != depth || tree->nodes[node].closed)
		return;
	if (depth > STACK_TREE_DEPTH) {
		child = stack_tree_named(tree, node, CONVERSION_TOO_DEEP, depth);
	} else {
		if (frame->fiber_guessed && depth == 1)
			node = stack_tree_named(tree, node, "[guessed fiber]", depth);
		if (frame->guessed && !tree->nodes[node].guessed) {
			node = stack_tree_named(tree, node, "[guessed calls]", depth);
			tree->nodes[node].guessed = true;
		}
		child = stack_tree_child(tree, node, labels_of(&folder->names, frame->location),
					 depth);
	}
	if (!child) {
		child = stack_tree_named(tree, node, "[other stacks]", depth);
		tree->nodes[child].closed = true;
	}
	position->node = child;
}

static void count_up_to(struct folder *folder, struct stack_position *position, uint64_t branches)
{
	if (branches <= position->counted)
		return;
	folder->tree.nodes[position->node].branches += branches - position->counted;
	position->counted = branches;
}

/* Counts the branches so far. Those since the thread was renamed go under its new name. */
static void catch_up(struct folder *folder, struct stack_position *position,
		     const struct dstrace_stack *stack)
{
	size_t depth = position->depth;

	if (!depth)
		return;
	if (position->thread_name != stack->thread_name ||
	    position->mappings_lost != stack->mappings_lost) {
		count_up_to(folder, position, position->item_start);
		go_to_root(folder, position, stack);
		for (size_t i = 0; i < depth; i++)
			descend(folder, position, dstrace_stack_frame(stack, position->first + i));
	}
	count_up_to(folder, position, stack->branches);
}

/* NULL if there is no memory. */
static struct stack_position *find_position(struct folder *folder,
					    const struct dstrace_stack *stack)
{
	struct stack_position *positions =
		array_grow(folder->positions, &folder->room, stack->index, sizeof(*positions));

	if (positions)
		folder->positions = positions;
	if (!positions || folder->tree.no_memory) {
		folder->tracker.no_memory = true;
		return NULL;
	}
	return &positions[stack->index];
}

static void enter(void *context, const struct tracked_frame *tracked)
{
	struct folder *folder = context;
	struct stack_position *position = find_position(folder, tracked->stack);

	if (!position)
		return;
	catch_up(folder, position, tracked->stack);
	if (!tracked->depth) {
		go_to_root(folder, position, tracked->stack);
		position->first = tracked->stack->depth - 1;
		position->counted = tracked->stack->branches;
	}
	descend(folder, position, tracked->frame);
}

static void leave(void *context, const struct tracked_frame *tracked,
		  enum dstrace_exit exit __attribute__((unused)))
{
	struct folder *folder = context;
	struct stack_position *position = find_position(folder, tracked->stack);

	if (!position)
		return;
	catch_up(folder, position, tracked->stack);
	position->depth = tracked->depth;
	while (folder->tree.nodes[position->node].depth > tracked->depth)
		position->node = folder->tree.nodes[position->node].parent;
}

/* A line with a count of 0, which changes no sum. */
static void mark_loss(struct folder *folder, const struct dstrace_item *item, const char *text)
{
	struct stack_tree *tree = &folder->tree;
	uint32_t node = find_thread(tree, item->thread, item->thread_name);

	node = stack_tree_named(tree, node, text, 0);
	tree->nodes[node].always_printed = true;
}

static void take_item(void *context, const struct dstrace_item *item)
{
	struct folder *folder = context;
	const struct dstrace_stack *stack = dstrace_calls_stack(folder->tracker.calls, item);
	struct stack_position *position = stack ? find_position(folder, stack) : NULL;
	char text[64];

	if (item->type == DSTRACE_ITEM_GAP) {
		(void)snprintf(text, sizeof(text), "[gap: %s]", dstrace_loss_name(item->loss));
		mark_loss(folder, item, text);
	} else if (item->type == DSTRACE_ITEM_BRANCHES && position) {
		if (!stack->branches && item->thread->overwritten)
			mark_loss(folder, item, CONVERSION_OVERWRITTEN);
		catch_up(folder, position, stack);
		position->item_start = stack->branches;
	}
}

static int write_folded(struct conversion *conversion)
{
	struct folder folder = {
		.tracker = { .max_depth = STACK_TREE_DEPTH,
			     .context = &folder,
			     .enter = enter,
			     .leave = leave,
			     .item = take_item },
		.names.write = stack_tree_write_name,
	};
	int err;

	if (!stack_tree_open(&folder.tree))
		return cli_no_memory(&conversion->error);
	err = conversion_track_calls(conversion, &folder.tracker, &folder.names);
	if (!err && folder.tree.no_memory)
		err = cli_no_memory(&conversion->error);
	stack_tree_print(&folder.tree, &conversion->out);
	if (err || dstrace_trace_check(conversion->trace, NULL))
		output_printf(&conversion->out, CONVERSION_DAMAGED " 0\n");
	conversion_warn_of_gaps(folder.tracker.gaps);
	if (folder.tree.count >= STACK_TREE_NODES)
		cli_message("after %d different stacks, new ones are counted as [other stacks]",
			    STACK_TREE_NODES);
	conversion_close_tracker(&folder.tracker, &folder.names);
	stack_tree_close(&folder.tree);
	free(folder.positions);
	return err;
}

const struct export_format folded_format = {
	.name = "folded",
	.write = write_folded,
};
