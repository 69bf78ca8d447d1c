// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: a line "thread;outer;inner COUNT" for the branches taken in each stack. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/array.h"
#include "conversion.h"

/* Each line repeats its stack, so the output grows with the square of the depth. */
#define MAX_DEPTH 512
#define MAX_NODES (1 << 22)

/* Node 0 is the parent of the threads. */
struct stack_node {
	const struct label *name;
	uint64_t branches;
	uint32_t parent;
	uint32_t child;
	uint32_t sibling;
};

/* Where in the tree a call stack is now. */
struct stack_position {
	uint32_t node;
	size_t depth;	  /* of the frames that have nodes */
	uint64_t counted; /* branches of the stack */
};

struct stack_tree {
	struct call_tracker tracker;
	struct labels names;
	struct labels threads;
	size_t thread_labels;
	const char *thread_name; /* in the latest item */
	struct stack_node *nodes;
	size_t count;
	size_t room;
	struct stack_position *positions; /* by stack */
	size_t position_room;
	uint64_t gaps;
};

static char *write_name(char *start, const struct dstrace_location *location)
{
	char *end = put_function(start, location);

	/* The format has no way to escape its separator. */
	for (char *at = start; (at = memchr(at, ';', end - at));)
		*at = ':';
	return end;
}

static bool same_name(const struct label *a, const struct label *b)
{
	return a == b || (a->length == b->length && !memcmp(a->text, b->text, a->length));
}

/* 0 if there is no room for another. What is found moves to the front of its siblings. */
static uint32_t find_child(struct stack_tree *tree, uint32_t parent, const struct label *name)
{
	struct stack_node *nodes =
		array_grow(tree->nodes, &tree->room, tree->count, sizeof(*nodes));
	uint32_t *link, child;

	if (nodes)
		tree->nodes = nodes;
	if (!nodes || !name) {
		tree->tracker.no_memory = true;
		return 0;
	}
	link = &nodes[parent].child;
	while (*link && !same_name(nodes[*link].name, name))
		link = &nodes[*link].sibling;
	child = *link;
	if (child) {
		*link = nodes[child].sibling;
	} else if (tree->count < MAX_NODES) {
		child = tree->count++;
		nodes[child] = (struct stack_node){ .name = name, .parent = parent };
	} else {
		return 0;
	}
	nodes[child].sibling = nodes[parent].child;
	nodes[parent].child = child;
	return child;
}

static uint32_t find_thread(struct stack_tree *tree, const struct dstrace_thread *thread)
{
	const char *unnamed = thread->tid ? "unknown" : "idle";
	const struct dstrace_location name = {
		.index = tree->thread_labels,
		.function = *tree->thread_name ? tree->thread_name : unnamed,
	};
	struct label *label = (struct label *)labels_add(&tree->threads, &name);
	size_t nodes = tree->count;
	uint32_t node = find_child(tree, 0, label);

	/* Only the label of a new node is kept. */
	if (tree->count > nodes) {
		tree->thread_labels++;
	} else if (label) {
		free(label);
		tree->threads.by_index[name.index] = NULL;
	}
	return node;
}

static void count_branches(struct stack_tree *tree, struct stack_position *position,
			   const struct tracked_frame *tracked)
{
	tree->nodes[position->node].branches += tracked->stack->branches - position->counted;
	position->counted = tracked->stack->branches;
}

static void enter(void *context, const struct tracked_frame *tracked)
{
	struct stack_tree *tree = context;
	struct stack_position *position = array_grow(tree->positions, &tree->position_room,
						     tracked->stack->index, sizeof(*position));
	uint32_t child;

	if (!position) {
		tree->tracker.no_memory = true;
		return;
	}
	tree->positions = position;
	position += tracked->stack->index;
	if (!tracked->depth)
		*position = (struct stack_position){ find_thread(tree, tracked->stack->thread), 0,
						     tracked->stack->branches };
	if (!position->node || position->depth != tracked->depth)
		return;
	count_branches(tree, position, tracked);
	child = find_child(tree, position->node, labels_of(&tree->names, tracked->frame->location));
	if (child) {
		position->node = child;
		position->depth++;
	}
}

static void leave(void *context, const struct tracked_frame *tracked,
		  enum dstrace_exit exit __attribute__((unused)))
{
	struct stack_tree *tree = context;
	struct stack_position *position = &tree->positions[tracked->stack->index];

	count_branches(tree, position, tracked);
	if (position->depth > tracked->depth) {
		position->node = tree->nodes[position->node].parent;
		position->depth--;
	}
}

static void take_item(void *context, const struct dstrace_item *item)
{
	struct stack_tree *tree = context;

	tree->thread_name = item->thread_name;
	tree->gaps += item->type == DSTRACE_ITEM_GAP;
}

static void print_node(struct output *out, const struct stack_node *nodes, uint32_t index)
{
	const struct label *path[MAX_DEPTH + 1];
	size_t depth = 0;

	for (uint32_t at = index; at; at = nodes[at].parent)
		path[depth++] = nodes[at].name;
	while (depth--) {
		const struct label *name = path[depth];
		char *to = mempcpy(output_reserve(out, name->length + 1), name->text, name->length);

		*to++ = depth ? ';' : ' ';
		output_commit(out, to);
	}
	output_printf(out, "%" PRIu64 "\n", nodes[index].branches);
}

static int write_folded(struct conversion *conversion)
{
	struct stack_tree tree = {
		.tracker = { .max_depth = MAX_DEPTH,
			     .context = &tree,
			     .enter = enter,
			     .leave = leave,
			     .item = take_item },
		.names.write = write_name,
		.threads.write = write_name,
		.count = 1,
	};
	int err = conversion_track_calls(conversion, &tree.tracker, &tree.names);

	for (size_t i = 1; i < tree.count && !conversion->out.failure; i++) {
		if (tree.nodes[i].branches)
			print_node(&conversion->out, tree.nodes, i);
	}
	conversion_warn_of_gaps(tree.gaps);
	if (tree.count == MAX_NODES)
		cli_message(
			"after %d different stacks, new ones are counted as part of their callers",
			MAX_NODES);
	labels_free(&tree.threads);
	conversion_close_tracker(&tree.tracker, &tree.names);
	free(tree.nodes);
	free(tree.positions);
	return err;
}

const struct export_format folded_format = {
	.name = "folded",
	.write = write_folded,
};
