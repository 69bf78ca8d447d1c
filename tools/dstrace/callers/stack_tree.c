// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "stack_tree.h"

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_names(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a ?: "", b ?: "");
}

/* Calls on one line are one, since a compiler may copy a call. */
static int compare_frames(const struct stack_node *a, const struct stack_node *b)
{
	const struct dstrace_location *x = a->location, *y = b->location;

	return compare_numbers(a->line, b->line)
		       ?: compare_numbers(a->file ? 0 : x->offset, b->file ? 0 : y->offset)
		       ?: compare_numbers(2 * a->entry + a->guessed, 2 * b->entry + b->guessed)
		       ?: compare_names(a->inlined ?: x->function, b->inlined ?: y->function)
		       ?: compare_numbers(!a->inlined, !b->inlined)
		       ?: compare_names(a->file, b->file)
		       ?: compare_names(x->object, y->object);
}

static int compare_nodes(const void *left, const void *right)
{
	const struct stack_node *a = left, *b = right;

	return compare_numbers((uintptr_t)a->caller, (uintptr_t)b->caller) ?: compare_frames(a, b);
}

bool stack_node_is_like(const struct stack_node *a, const struct stack_node *b)
{
	return !compare_frames(a, b);
}

const struct stack_node *stack_tree_root(struct stack_tree *tree, bool whole)
{
	tree->roots[whole].whole = whole;
	return &tree->roots[whole];
}

struct stack_node *stack_tree_find(struct stack_tree *tree, const struct stack_node *frame)
{
	struct stack_node *const *found, *node;

	if (!frame->caller)
		return NULL;
	found = tfind(frame, &tree->search, compare_nodes);
	if (found)
		return *found;
	node = tree->nodes < STACK_TREE_NODES ? malloc(sizeof(*node)) : NULL;
	if (!node)
		return NULL;
	*node = *frame;
	node->whole = frame->caller->whole;
	if (!tsearch(node, &tree->search, compare_nodes)) {
		free(node);
		return NULL;
	}
	tree->nodes++;
	return node;
}

static bool list_stack(struct stack_tree *tree, struct stack_node *node)
{
	struct stack_node **stacks =
		array_grow(tree->stacks, &tree->room, tree->count, sizeof(struct stack_node *));

	if (!stacks)
		return false;
	tree->stacks = stacks;
	node->order = tree->count;
	stacks[tree->count++] = node;
	return true;
}

void stack_tree_count(struct stack_tree *tree, struct stack_node *node)
{
	tree->calls++;
	if (node && (node->count || list_stack(tree, node)))
		node->count++;
	else
		tree->unsorted++;
}

static int compare_counts(const void *left, const void *right)
{
	const struct stack_node *a = *(struct stack_node *const *)left;
	const struct stack_node *b = *(struct stack_node *const *)right;

	return compare_numbers(b->count, a->count) ?: compare_numbers(a->order, b->order);
}

void stack_tree_sort(struct stack_tree *tree)
{
	if (tree->count)
		qsort(tree->stacks, tree->count, sizeof(struct stack_node *), compare_counts);
}

void stack_tree_free(struct stack_tree *tree)
{
	tdestroy(tree->search, free);
	free(tree->stacks);
}
