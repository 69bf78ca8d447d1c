// SPDX-License-Identifier: GPL-2.0
/* Builds the tree of call stacks, and prints a line for each of its nodes. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/array.h"
#include "stack_tree.h"

/* A path has the thread and a few marks, beside its frames. */
#define LONGEST_PATH (STACK_TREE_DEPTH + 8)

char *stack_tree_write_name(char *start, const struct dstrace_location *location)
{
	char *end = put_function(start, location);

	/* The format has no way to escape its separator. */
	for (char *at = start; (at = memchr(at, ';', end - at));)
		*at = ':';
	return end;
}

bool stack_tree_open(struct stack_tree *tree)
{
	*tree = (struct stack_tree){ .count = 1, .texts.write = stack_tree_write_name };
	tree->nodes = array_grow(NULL, &tree->room, 0, sizeof(*tree->nodes));
	return tree->nodes;
}

static bool same_name(const struct label *a, const struct label *b)
{
	return a == b || (a->length == b->length && !memcmp(a->text, b->text, a->length));
}

/* What is found moves to the front of its siblings. */
static uint32_t find_child(struct stack_tree *tree, uint32_t parent, const struct label *name,
			   size_t depth, size_t most_nodes)
{
	struct stack_node *nodes =
		array_grow(tree->nodes, &tree->room, tree->count, sizeof(*nodes));
	uint32_t *link, child;

	if (nodes)
		tree->nodes = nodes;
	if (!nodes || !name) {
		tree->no_memory = true;
		return 0;
	}
	link = &nodes[parent].child;
	while (*link && !(same_name(nodes[*link].name, name) && nodes[*link].depth == depth))
		link = &nodes[*link].sibling;
	child = *link;
	if (child) {
		*link = nodes[child].sibling;
	} else if (tree->count < most_nodes) {
		child = tree->count++;
		nodes[child] = (struct stack_node){ .name = name,
						    .parent = parent,
						    .depth = depth,
						    .guessed = nodes[parent].guessed };
	} else {
		return 0;
	}
	nodes[child].sibling = nodes[parent].child;
	nodes[parent].child = child;
	return child;
}

uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, const struct label *name,
			  size_t depth)
{
	return find_child(tree, parent, name, depth, STACK_TREE_NODES);
}

uint32_t stack_tree_named(struct stack_tree *tree, uint32_t parent, const char *text, size_t depth)
{
	const struct dstrace_location name = { .index = tree->text_count, .function = text };
	struct label *label = (struct label *)labels_add(&tree->texts, &name);
	size_t nodes = tree->count;
	uint32_t node = find_child(tree, parent, label, depth, UINT32_MAX);

	/* Only the label of a new node is kept. */
	if (tree->count > nodes) {
		tree->text_count++;
	} else if (label) {
		free(label);
		tree->texts.by_index[name.index] = NULL;
	}
	return node;
}

static void print_node(struct output *out, const struct stack_node *nodes, uint32_t index)
{
	const struct label *path[LONGEST_PATH];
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

void stack_tree_print(const struct stack_tree *tree, struct output *out)
{
	for (size_t i = 1; i < tree->count && !out->failure; i++) {
		if (tree->nodes[i].branches || tree->nodes[i].always_printed)
			print_node(out, tree->nodes, i);
	}
}

void stack_tree_close(struct stack_tree *tree)
{
	labels_free(&tree->texts);
	free(tree->nodes);
}
