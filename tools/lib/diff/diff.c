// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Finding where two runs of a program part: it pairs their threads, and compares their branches. */
#include <sys/param.h>

#include "base/error.h"
#include "base/search.h"
#include "diff/path.h"

#define MOST_CONTEXT 100000

struct pair {
	struct dstrace_diff_pair result;
	uint64_t time; /* in the second run */
};

struct dstrace_diff {
	struct dstrace_diff_options options;
	struct diff_scope scopes[2];
	ARRAY(struct pair) pairs;
	struct arena arena;
	struct hop *recent; /* a ring of common hops, from the first run */
	size_t recent_room;
	bool no_memory;
};

static bool is_same_build(const struct object *a, const struct object *b)
{
	if (a->build_id.size && b->build_id.size)
		return build_id_equal(&a->build_id, &b->build_id);
	return !strcmp(basename(a->path), basename(b->path));
}

static bool is_same_place(const struct dstrace_diff *diff, const struct place *a,
			  const struct place *b)
{
	if (a->object == diff->scopes[0].object || b->object == diff->scopes[1].object)
		return a->object == diff->scopes[0].object && b->object == diff->scopes[1].object &&
		       a->offset == b->offset;
	if (!a->object || !b->object)
		return !a->object && !b->object;
	return !diff->options.all ||
	       (a->offset == b->offset && is_same_build(a->object, b->object));
}

static const struct dstrace_location *locate(struct dstrace_diff *diff, int side,
					     const struct hop *hop, uint64_t address)
{
	const struct dstrace_location *location =
		dstrace_symbols_find(diff->scopes[side].run.symbols, hop->space, address);

	diff->no_memory |= !location;
	return location;
}

/* Of the code outside, only this matters: which function a pointer of the object's led to. */
static bool call_other_functions(struct dstrace_diff *diff, const struct hop *a,
				 const struct hop *b)
{
	const struct dstrace_location *x = locate(diff, 0, a, a->to.address);
	const struct dstrace_location *y = locate(diff, 1, b, b->to.address);

	return x && y && x->function && y->function && !x->function_offset && !y->function_offset &&
	       strcmp(x->function, y->function) != 0;
}

static bool is_same_hop(struct dstrace_diff *diff, const struct hop *a, const struct hop *b)
{
	return is_same_place(diff, &a->from, &b->from) && is_same_place(diff, &a->to, &b->to) &&
	       (a->to.offset == b->to.offset || !call_other_functions(diff, a, b));
}

static struct dstrace_diff_branch name_hop(struct dstrace_diff *diff, int side,
					   const struct hop *hop)
{
	return (struct dstrace_diff_branch){ locate(diff, side, hop, hop->from.address),
					     locate(diff, side, hop, hop->to.address) };
}

static void name_context(struct dstrace_diff *diff, struct dstrace_diff_pair *pair)
{
	size_t count = MIN(pair->common, diff->options.keep);
	struct dstrace_diff_branch *context =
		arena_alloc(&diff->arena, (count + 1) * sizeof(*context));

	if (!context) {
		diff->no_memory = true;
		return;
	}
	for (size_t i = 0; i < count; i++)
		context[i] = name_hop(
			diff, 0, &diff->recent[(pair->common - count + i) % diff->recent_room]);
	pair->context = context;
	pair->context_count = count;
	if (pair->common)
		pair->fork =
			name_hop(diff, 0, &diff->recent[(pair->common - 1) % diff->recent_room]).to;
}

/* Both ran on from one place, so the earlier of their branches is the one that they disagree on. */
static void find_fork(struct dstrace_diff *diff, struct dstrace_diff_pair *pair,
		      const struct hop *const hops[2])
{
	const struct hop *last = &diff->recent[(pair->common - 1) % diff->recent_room];
	int first = hops[1]->from.offset < hops[0]->from.offset;
	const struct hop *taken = hops[first];
	const struct block *block;

	if (!pair->common || hops[0]->from.object != last->to.object || !hops[1]->from.object ||
	    !last->to.object || !is_same_build(hops[1]->from.object, last->to.object) ||
	    taken->from.offset < last->to.offset ||
	    (!diff->options.all && last->to.object != diff->scopes[0].object))
		return;
	block = scope_block(&diff->scopes[first], taken->space, taken->from.address);
	if (hops[0]->from.offset != hops[1]->from.offset) {
		if (!block || block->end != BLOCK_CONDITIONAL)
			return;
		pair->sides[!first].goes_to = locate(diff, first, taken, block->next);
	}
	pair->fork = pair->sides[first].next.from;
}

static void conclude(struct dstrace_diff *diff, struct pair *pair, const struct path paths[2],
		     const struct hop *const hops[2])
{
	struct dstrace_diff_pair *result = &pair->result;

	for (int i = 0; i < 2; i++) {
		struct dstrace_diff_side *side = &result->sides[i];

		side->gaps = hops[i] ? hops[i]->gaps : paths[i].gaps;
		side->handlers = hops[i] ? hops[i]->handlers : paths[i].handlers;
		if (hops[i])
			side->next = name_hop(diff, i, hops[i]);
		side->goes_to = side->next.to;
	}
	pair->time = hops[1] ? hops[1]->time : paths[1].time;
	if (!hops[0] && !hops[1])
		return;
	name_context(diff, result);
	if (!result->sides[0].thread || !result->sides[1].thread) {
		result->outcome = DSTRACE_DIFF_UNPAIRED;
		/* The reason shows in the thread that created it. */
		pair->time = UINT64_MAX;
	} else if (!hops[0] || !hops[1]) {
		result->outcome = DSTRACE_DIFF_PREFIX;
	} else {
		result->outcome = DSTRACE_DIFF_PARTED;
		find_fork(diff, result, hops);
	}
}

static int compare_threads(struct dstrace_diff *diff, struct pair *pair,
			   struct dstrace_error *error)
{
	struct dstrace_diff_pair *result = &pair->result;
	struct path paths[2] = { 0 };
	const struct hop *hops[2];
	int err = 0;

	for (int i = 0; i < 2 && !err; i++)
		err = path_open(&paths[i], &diff->scopes[i], result->sides[i].thread, error);
	while (!err) {
		for (int i = 0; i < 2 && !err; i++)
			err = path_next(&paths[i], &hops[i], error);
		if (err || !hops[0] || !hops[1] || !is_same_hop(diff, hops[0], hops[1]))
			break;
		diff->recent[result->common++ % diff->recent_room] = *hops[0];
	}
	if (!err)
		conclude(diff, pair, paths, hops);
	path_close(&paths[0]);
	path_close(&paths[1]);
	return err;
}

/* Moves @index to the next task that @creator made, and past it. */
static const struct dstrace_thread *next_child(const struct machine *machine,
					       const struct dstrace_thread *creator, size_t *index)
{
	while (*index < machine->tasks.count) {
		const struct recorded_task *task = machine->tasks.at[(*index)++];

		/* perf also records unrelated tasks that shared a CPU with a traced one. */
		if (task->creator == creator &&
		    table_get(&machine->spaces_by_pid, task->thread.pid))
			return &task->thread;
	}
	return NULL;
}

/* With no @parents, it pairs the threads that were there from the start. */
static bool pair_children(struct dstrace_diff *diff, const struct dstrace_diff_pair *parents)
{
	const struct dstrace_thread *creators[2];
	size_t next[2];

	for (int i = 0; i < 2; i++) {
		creators[i] = parents ? parents->sides[i].thread : NULL;
		next[i] = creators[i] ? creators[i]->index : parents ? SIZE_MAX : 0;
	}
	for (;;) {
		struct dstrace_diff_pair pair = { sizeof(pair), .number = diff->pairs.count + 1 };

		for (int i = 0; i < 2; i++)
			pair.sides[i].thread = next_child(&diff->scopes[i].run.trace->machine,
							  creators[i], &next[i]);
		if (!pair.sides[0].thread && !pair.sides[1].thread)
			return true;
		if (!array_add(&diff->pairs, ((struct pair){ .result = pair })))
			return false;
	}
}

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;
	int order = (a->result.outcome == DSTRACE_DIFF_EQUAL) -
		    (b->result.outcome == DSTRACE_DIFF_EQUAL);

	if (!order)
		order = compare_keys(&a->time, &b->time);
	return order ? order : compare_keys(&a->result.number, &b->result.number);
}

static int open_scopes(struct dstrace_diff *diff, struct dstrace_error *error)
{
	const struct diff_scope *a = &diff->scopes[0], *b = &diff->scopes[1];
	int err = 0;

	for (int i = 0; i < 2 && !err; i++) {
		err = dstrace_trace_check(diff->scopes[i].run.trace, error);
		if (!err)
			err = scope_open(&diff->scopes[i], &diff->options, error);
	}
	if (err || is_same_build(a->object, b->object))
		return err;
	return dstrace_fail(
		error, -ESTALE,
		"the binaries differ: %s in %s is not the same build as %s in %s. Record both runs with one build.",
		a->object->path, a->run.trace->records.name, b->object->path,
		b->run.trace->records.name);
}

static int compare_runs(struct dstrace_diff *diff, struct dstrace_error *error)
{
	int err = open_scopes(diff, error);

	if (err)
		return err;
	if (diff->options.keep > MOST_CONTEXT)
		return dstrace_fail(error, -EINVAL, "the context can be at most %d branches",
				    MOST_CONTEXT);
	diff->recent_room = diff->options.keep + 1;
	diff->recent = calloc(diff->recent_room, sizeof(*diff->recent));
	if (!diff->recent || !pair_children(diff, NULL))
		return dstrace_no_memory(error);
	for (size_t i = 0; i < diff->pairs.count; i++) {
		struct pair pair = diff->pairs.at[i];

		err = compare_threads(diff, &pair, error);
		if (err)
			return err;
		diff->pairs.at[i] = pair;
		if (diff->no_memory || !pair_children(diff, &pair.result))
			return dstrace_no_memory(error);
	}
	array_sort(&diff->pairs, compare_pairs);
	return 0;
}

int dstrace_diff_open(const struct dstrace_diff_run *a, const struct dstrace_diff_run *b,
		      const struct dstrace_diff_options *options, struct dstrace_diff **result,
		      struct dstrace_error *error)
{
	struct dstrace_diff *diff = calloc(1, sizeof(*diff));
	int err;

	*result = NULL;
	if (!diff)
		return dstrace_no_memory(error);
	diff->scopes[0].run = *a;
	diff->scopes[1].run = *b;
	err = dstrace_copy_struct(&diff->options, sizeof(diff->options), options, error);
	if (!err)
		err = compare_runs(diff, error);
	if (err)
		dstrace_diff_close(diff);
	else
		*result = diff;
	return err;
}

const char *dstrace_diff_object(const struct dstrace_diff *diff)
{
	return diff->options.all ? NULL : diff->scopes[0].object->path;
}

const struct dstrace_diff_pair *dstrace_diff_pair(const struct dstrace_diff *diff, size_t index)
{
	return index < diff->pairs.count ? &diff->pairs.at[index].result : NULL;
}

void dstrace_diff_close(struct dstrace_diff *diff)
{
	if (!diff)
		return;
	scope_close(&diff->scopes[0]);
	scope_close(&diff->scopes[1]);
	free(diff->pairs.at);
	free(diff->recent);
	arena_free(&diff->arena);
	free(diff);
}
