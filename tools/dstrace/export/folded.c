// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: a line "thread;outer;inner COUNT" for the branches taken in each stack. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/array.h"
#include "conversion.h"

/* Each line repeats its stack, so the output grows with the square of the depth. */
#define DEEPEST	   512
#define MOST_NODES (1 << 22)

/* Node 0 is the parent of the threads. */
struct node {
	const struct label *name;
	uint64_t branches;
	uint32_t parent;
	uint32_t child;
	uint32_t sibling;
};

struct position {
	uint32_t node;
	size_t depth;	  /* of the frames that have nodes */
	uint64_t counted; /* branches of the stack */
};

struct folder {
	struct walk walk;
	struct labels names;
	struct labels threads;
	size_t thread_labels;
	const char *thread_name; /* in the latest item */
	struct node *nodes;
	size_t count;
	size_t room;
	struct position *positions; /* by stack */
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
static uint32_t find_child(struct folder *folder, uint32_t parent, const struct label *name)
{
	struct node *nodes =
		table_reach(folder->nodes, &folder->room, folder->count, sizeof(*nodes));
	uint32_t *link, child;

	if (nodes)
		folder->nodes = nodes;
	if (!nodes || !name) {
		folder->walk.no_memory = true;
		return 0;
	}
	link = &nodes[parent].child;
	while (*link && !same_name(nodes[*link].name, name))
		link = &nodes[*link].sibling;
	child = *link;
	if (child) {
		*link = nodes[child].sibling;
	} else if (folder->count < MOST_NODES) {
		child = folder->count++;
		nodes[child] = (struct node){ .name = name, .parent = parent };
	} else {
		return 0;
	}
	nodes[child].sibling = nodes[parent].child;
	nodes[parent].child = child;
	return child;
}

static uint32_t find_thread(struct folder *folder, const struct dstrace_thread *thread)
{
	const char *unnamed = thread->tid ? "unknown" : "idle";
	const struct dstrace_location name = {
		.index = folder->thread_labels,
		.function = *folder->thread_name ? folder->thread_name : unnamed,
	};
	struct label *label = (struct label *)labels_add(&folder->threads, &name);
	size_t nodes = folder->count;
	uint32_t node = find_child(folder, 0, label);

	/* Only the label of a new node is kept. */
	if (folder->count > nodes) {
		folder->thread_labels++;
	} else if (label) {
		free(label);
		folder->threads.by_index[name.index] = NULL;
	}
	return node;
}

static void count_branches(struct folder *folder, struct position *position,
			   const struct visit *visit)
{
	folder->nodes[position->node].branches += visit->stack->branches - position->counted;
	position->counted = visit->stack->branches;
}

static void enter(void *context, const struct visit *visit)
{
	struct folder *folder = context;
	struct position *position = table_reach(folder->positions, &folder->position_room,
						visit->stack->index, sizeof(*position));
	uint32_t child;

	if (!position) {
		folder->walk.no_memory = true;
		return;
	}
	folder->positions = position;
	position += visit->stack->index;
	if (!visit->depth)
		*position = (struct position){ find_thread(folder, visit->stack->thread), 0,
					       visit->stack->branches };
	if (!position->node || position->depth != visit->depth)
		return;
	count_branches(folder, position, visit);
	child = find_child(folder, position->node,
			   labels_of(&folder->names, visit->frame->location));
	if (child) {
		position->node = child;
		position->depth++;
	}
}

static void leave(void *context, const struct visit *visit,
		  enum dstrace_exit exit __attribute__((unused)))
{
	struct folder *folder = context;
	struct position *position = &folder->positions[visit->stack->index];

	count_branches(folder, position, visit);
	if (position->depth > visit->depth) {
		position->node = folder->nodes[position->node].parent;
		position->depth--;
	}
}

static void take_item(void *context, const struct dstrace_item *item)
{
	struct folder *folder = context;

	folder->thread_name = item->thread_name;
	folder->gaps += item->type == DSTRACE_ITEM_GAP;
}

static void print_node(struct output *out, const struct node *nodes, uint32_t index)
{
	const struct label *path[DEEPEST + 1];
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

int export_folded(struct export_job *job)
{
	struct folder folder = {
		.walk = { .max_depth = DEEPEST,
			  .context = &folder,
			  .enter = enter,
			  .leave = leave,
			  .item = take_item },
		.names.write = write_name,
		.threads.write = write_name,
		.count = 1,
	};
	int err = export_walk(job, &folder.walk, &folder.names);

	for (size_t i = 1; i < folder.count && !job->out.failure; i++) {
		if (folder.nodes[i].branches)
			print_node(&job->out, folder.nodes, i);
	}
	if (folder.gaps)
		cli_message("the trace has %" PRIu64 " gap%s: what ran there is not counted",
			    folder.gaps, plural(folder.gaps, "s"));
	if (folder.count == MOST_NODES)
		cli_message(
			"after %d different stacks, new ones are counted as part of their callers",
			MOST_NODES);
	labels_free(&folder.threads);
	export_walk_close(&folder.walk, &folder.names);
	free(folder.nodes);
	free(folder.positions);
	return err;
}
