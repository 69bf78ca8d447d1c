// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Finding where two runs of a program part: it pairs their threads, and compares their branches. */
#include <sys/param.h>

#include "base/error.h"
#include "base/search.h"
#include "diff/align.h"
#include "diff/rebuild.h"

#define MOST_CONTEXT 100000

struct pair {
	struct dstrace_diff_pair result;
	uint64_t time; /* in the second run */
};

struct dstrace_diff {
	struct dstrace_diff_options options;
	struct diff_files files;
	struct diff_scope scopes[2];
	ARRAY(struct pair) pairs;
	struct arena arena;
	struct hop *recent; /* a ring of common hops, from the first run */
	size_t recent_room;
	bool no_memory;
};

static const struct dstrace_location *locate(struct dstrace_diff *diff, int side,
					     const struct hop *hop, uint64_t address)
{
	const struct dstrace_location *location =
		dstrace_symbols_find(diff->scopes[side].run.symbols, hop->space, address);

	diff->no_memory |= !location;
	return location;
}

/* Generated code goes by its name where both runs have one, since a JIT may put it anywhere. */
static bool is_same_place(struct dstrace_diff *diff, const struct hop *const hops[2],
			  const struct place *a, const struct place *b)
{
	if (a->file->build != b->file->build)
		return false;
	if (a->file->shown.generated) {
		const struct dstrace_location *x = locate(diff, 0, hops[0], a->address);
		const struct dstrace_location *y = locate(diff, 1, hops[1], b->address);

		if (x && y && x->function && y->function)
			return x->function_offset == y->function_offset &&
			       !strcmp(x->function, y->function);
		/* Where a trampoline lies on the stack depends on the environment. */
		if (!strcmp(a->file->shown.path, "[stack]"))
			return true;
	}
	return a->offset == b->offset;
}

/* Of the code that is left out, only this matters: which function a pointer led to. */
static bool call_other_functions(struct dstrace_diff *diff, const struct hop *const hops[2])
{
	const struct place *a = &hops[0]->to, *b = &hops[1]->to;
	bool same_build = a->file->build == b->file->build;
	const struct dstrace_location *x, *y;
	const struct block *block;

	if (same_build && a->offset == b->offset)
		return false;
	if (!a->file->object != !b->file->object)
		return true;
	x = locate(diff, 0, hops[0], a->address);
	y = locate(diff, 1, hops[1], b->address);
	if (x && y && x->function && y->function)
		return !x->function_offset && !y->function_offset &&
		       strcmp(x->function, y->function) != 0;
	block = scope_block(&diff->scopes[0], hops[0]->space, hops[0]->from.address);
	return same_build && !a->file->shown.generated && block &&
	       (block->end == BLOCK_INDIRECT_CALL || block->end == BLOCK_INDIRECT_JUMP);
}

static bool is_same_hop(struct dstrace_diff *diff, const struct hop *const hops[2])
{
	const struct hop *a = hops[0], *b = hops[1];
	bool from_inside = is_compared_source(&diff->files, &a->from);

	if (from_inside != is_compared_source(&diff->files, &b->from) ||
	    is_compared(&a->to) != is_compared(&b->to) ||
	    (from_inside && !is_same_place(diff, hops, &a->from, &b->from)))
		return false;
	return is_compared(&a->to) ? is_same_place(diff, hops, &a->to, &b->to)
				   : !call_other_functions(diff, hops);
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

	if (!pair->common || !is_compared_source(&diff->files, &last->to) ||
	    hops[0]->from.file->build != last->to.file->build ||
	    hops[1]->from.file->build != last->to.file->build ||
	    taken->from.offset < last->to.offset)
		return;
	block = scope_block(&diff->scopes[first], taken->space, taken->from.address);
	if (hops[0]->from.offset != hops[1]->from.offset) {
		if (!block || block->end != BLOCK_CONDITIONAL)
			return;
		pair->sides[!first].goes_to = locate(diff, first, taken, block->next);
	}
	pair->fork = pair->sides[first].next.from;
}

static const char *compared_path(const struct dstrace_diff *diff, const struct hop *hop)
{
	return (is_compared_source(&diff->files, &hop->from) ? hop->from : hop->to)
		.file->shown.path;
}

static void conclude(struct dstrace_diff *diff, struct pair *pair, const struct path paths[2],
		     const struct hop *const hops[2])
{
	struct dstrace_diff_pair *result = &pair->result;

	for (int i = 0; i < 2; i++) {
		struct dstrace_diff_side *side = &result->sides[i];
		const struct past *past = hops[i] ? &hops[i]->past : &paths[i].past;

		side->gaps = past->gaps;
		side->handlers = past->handlers;
		result->thread_names[i] = past->thread_name;
		result->doubts[i] = past->doubts;
		pair->time = past->time;
		if (hops[i])
			side->next = name_hop(diff, i, hops[i]);
		side->goes_to = side->next.to;
	}
	if (!hops[0] && !hops[1])
		return;
	result->object = compared_path(diff, hops[0] ?: hops[1]);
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

	if (diff->files.compares_builds)
		return align_threads(diff->scopes, &diff->arena, result, &pair->time, error);
	for (int i = 0; i < 2 && !err; i++)
		err = path_open(&paths[i], &diff->scopes[i], result->sides[i].thread, error);
	while (!err) {
		for (int i = 0; i < 2 && !err; i++)
			err = path_next(&paths[i], &hops[i], error);
		if (err || !hops[0] || !hops[1] || !is_same_hop(diff, hops))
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

static int open_builds(struct dstrace_diff *diff, struct dstrace_error *error)
{
	struct diff_file *const *subjects = diff->files.subjects;
	const struct rebuild *rebuild;
	const char *paths[2] = { subjects[0]->shown.path, subjects[1]->shown.path };

	if (!files_compare_builds(&diff->files))
		return dstrace_no_memory(error);
	rebuild = subjects[0]->rebuild;
	for (int i = 0; i < 2; i++) {
		if (!rebuild->builds[i].image.file.elf)
			return dstrace_fail(
				error, -ESTALE,
				"the binaries differ, and the build of %s that ran in %s is gone. Record that run again.",
				paths[i], diff->scopes[i].run.trace->records.name);
	}
	if (rebuild_is_plausible(rebuild) ||
	    (rebuild_has_lines(rebuild) && !strcmp(basename(paths[0]), basename(paths[1]))))
		return 0;
	return dstrace_fail(
		error, -ESTALE,
		"the binaries differ: %s in %s and %s in %s have few names of functions in common. Record two builds of one program, compiled with -g and not stripped.",
		paths[0], diff->scopes[0].run.trace->records.name, paths[1],
		diff->scopes[1].run.trace->records.name);
}

static int open_scopes(struct dstrace_diff *diff, struct dstrace_error *error)
{
	struct diff_file *const *subjects = diff->files.subjects;
	int err = 0;

	diff->files.options = &diff->options;
	for (int i = 0; i < 2 && !err; i++) {
		struct diff_scope *scope = &diff->scopes[i];

		scope->side = i;
		scope->files = &diff->files;
		diff->files.machines[i] = &scope->run.trace->machine;
		if (scope->run.trace->info.flags & DSTRACE_TRACE_KERNEL)
			diff->files.has_kernel = true;
		err = dstrace_trace_check(scope->run.trace, error) ?: scope_open(scope, error);
	}
	if (err || subjects[0]->build == subjects[1]->build)
		return err;
	if (diff->options.builds)
		return open_builds(diff, error);
	return dstrace_fail(
		error, -ESTALE,
		"the binaries differ: %s in %s is not the same build as %s in %s. Record both runs with one build.",
		subjects[0]->shown.path, diff->scopes[0].run.trace->records.name,
		subjects[1]->shown.path, diff->scopes[1].run.trace->records.name);
}

/* Runs that differ elsewhere still differ. But no one can say that these are equal. */
static int refuse_other_builds(const struct dstrace_diff *diff, struct dstrace_error *error)
{
	if (diff->pairs.count && diff->pairs.at[0].result.outcome != DSTRACE_DIFF_EQUAL)
		return 0;
	for (size_t i = 0; i < diff->files.listed.count; i++) {
		const struct dstrace_diff_file *file = &diff->files.listed.at[i];

		if (file->treatment == DSTRACE_DIFF_OTHER_BUILD)
			return dstrace_fail(
				error, -ESTALE,
				"the binaries differ: %s and %s ran different builds of %s, and agree in the rest. Record both runs with one build, or name another file with --object.",
				diff->scopes[0].run.trace->records.name,
				diff->scopes[1].run.trace->records.name, file->path);
	}
	return 0;
}

static int compare_all_threads(struct dstrace_diff *diff, struct dstrace_error *error)
{
	diff->pairs.count = 0;
	if (!pair_children(diff, NULL))
		return dstrace_no_memory(error);
	for (size_t i = 0; i < diff->pairs.count; i++) {
		struct pair pair = diff->pairs.at[i];
		int err = compare_threads(diff, &pair, error);

		if (err)
			return err;
		diff->pairs.at[i] = pair;
		if (diff->no_memory || !pair_children(diff, &pair.result))
			return dstrace_no_memory(error);
	}
	return 0;
}

/* Only the traces tell whether a library of which there are two builds has run at all. */
static int compare_rebuilt_libraries(struct dstrace_diff *diff, struct dstrace_error *error)
{
	struct diff_files *files = &diff->files;
	bool ran = false;

	for (size_t i = 0; i < files->all.count; i++)
		ran |= files->all.at[i]->ran && files->all.at[i]->partner;
	if (!ran || files->compares_builds)
		return 0;
	for (int i = 0; i < 2; i++)
		memset(diff->scopes[i].pages, 0, sizeof(diff->scopes[i].pages));
	return files_compare_builds(files) ? compare_all_threads(diff, error)
					   : dstrace_no_memory(error);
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
	if (!diff->recent)
		return dstrace_no_memory(error);
	err = compare_all_threads(diff, error) ?: compare_rebuilt_libraries(diff, error);
	/* Damage inside a chunk is found only when that is read. */
	for (int i = 0; i < 2 && !err; i++)
		err = dstrace_trace_check(diff->scopes[i].run.trace, error);
	if (err)
		return err;
	array_sort(&diff->pairs, compare_pairs);
	return files_list(&diff->files) ? refuse_other_builds(diff, error)
					: dstrace_no_memory(error);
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
	return diff->options.all ? NULL : diff->files.subjects[0]->shown.path;
}

const struct dstrace_diff_file *dstrace_diff_file(const struct dstrace_diff *diff, size_t index)
{
	return index < diff->files.listed.count ? &diff->files.listed.at[index] : NULL;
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
	files_free(&diff->files);
	free(diff->pairs.at);
	free(diff->recent);
	arena_free(&diff->arena);
	free(diff);
}
