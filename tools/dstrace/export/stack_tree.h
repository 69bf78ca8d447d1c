/* SPDX-License-Identifier: GPL-2.0 */
/* A tree of call stacks with a count of branches for each, which is printed as folded stacks. */
#ifndef STACK_TREE_H
#define STACK_TREE_H

#include "print/labels.h"

/* Each line repeats its stack, so the output grows with the square of the depth. */
#define STACK_TREE_DEPTH 512
#define STACK_TREE_NODES (1 << 22)

struct stack_node {
	const struct label *name;
	uint64_t branches;
	uint32_t parent;
	uint32_t child;
	uint32_t sibling;
	uint16_t depth;		 /* how many real frames lead here */
	bool guessed : 1;	 /* one of them is a guess; children inherit this */
	bool closed : 1;	 /* it gets no children */
	bool always_printed : 1; /* even with no branches */
};

/* Node 0 is the parent of the threads. */
struct stack_tree {
	struct stack_node *nodes;
	size_t count;
	size_t room;
	struct labels texts; /* of stack_tree_named() */
	size_t text_count;
	bool no_memory;
};

/* False if there is no memory. */
bool stack_tree_open(struct stack_tree *tree);

/* For the labels that name nodes. */
char *stack_tree_write_name(char *start, const struct dstrace_location *location);

/* Finds or adds a node. Returns 0 if the tree is full, or without memory, as when @name is NULL. */
uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, const struct label *name,
			  size_t depth);

/* The same for a thread or a mark, for which even a full tree has room. */
uint32_t stack_tree_named(struct stack_tree *tree, uint32_t parent, const char *text, size_t depth);

void stack_tree_print(const struct stack_tree *tree, struct output *out);
void stack_tree_close(struct stack_tree *tree);

#endif
