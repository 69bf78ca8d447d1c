/* SPDX-License-Identifier: GPL-2.0 */
/* Distinct stacks and their counts. Stacks share the nodes of their outer frames. */
#ifndef STACK_TREE_H
#define STACK_TREE_H

#include <dstrace/calls.h>

/* They take about 64 MiB. */
#define STACK_TREE_NODES 500000

struct stack_node {
	const struct stack_node *caller; /* NULL in a root, which is no frame */
	const struct dstrace_location *location;
	const char *inlined; /* the function, or NULL for that of @location */
	const char *file;    /* or NULL */
	unsigned int line;
	enum dstrace_entry entry;
	bool guessed;

	bool whole; /* the outermost frame has no caller */
	uint64_t count;
	size_t order; /* in which it was first counted */
};

/* It starts as all zeros. */
struct stack_tree {
	struct stack_node roots[2];
	void *search;
	size_t nodes;
	struct stack_node **stacks; /* the nodes that have a count */
	size_t count;
	size_t room;
	uint64_t calls;
	uint64_t unsorted; /* calls for whose stacks there was no room */
};

const struct stack_node *stack_tree_root(struct stack_tree *tree, bool whole);

/* The node that is like @frame. NULL if there is no room for it, or if its caller is NULL. */
struct stack_node *stack_tree_find(struct stack_tree *tree, const struct stack_node *frame);

/* @node may be NULL. */
void stack_tree_count(struct stack_tree *tree, struct stack_node *node);

/* Whether two frames look the same, whatever called them. */
bool stack_node_is_like(const struct stack_node *a, const struct stack_node *b);

/* Puts the most frequent of @tree->stacks first. */
void stack_tree_sort(struct stack_tree *tree);

void stack_tree_free(struct stack_tree *tree);

#endif
