// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/mman.h>

#include "pt/pt_runs.h"

/* These bound the memory, at about 40 MiB. Pages that are never touched cost nothing. */
#define MAX_RUNS_ORDER 18
#define MAX_RUNS       (1 << MAX_RUNS_ORDER)
#define MAX_NODES      (1 << 17)
#define MAX_STEPS      (1 << 20)

/* No count of a run can overflow before this many have been walked, and a few spans more. */
#define MAX_WALKED (1U << 31)

/* The widths of keys, in bits. */
#define WIDTH_LEAST 10
#define WIDTH_STEP  6
#define WIDTH_MOST  28

/* The width is reviewed each time that this many runs have been walked. */
#define REVIEW_RUNS (1 << 15)

/* To learn a run costs as much as to walk a hundred. This many may be spent to try a width. */
#define TRIAL_RUNS 4096

/* In a step: its branch goes to the outside of its run. */
#define STEP_LEAVES (1U << 31)

#define FIRST_SLOTS_ORDER 12
#define SPARSENESS_ORDER  3

/* The code of one address space, in one mode. */
struct code_scope {
	struct code_view view;
	unsigned int bits;
	bool transient;	  /* it holds only at the moment of @view */
	bool renewed;	  /* it takes the place of a transient one */
	uint32_t root;	  /* a node that has no block, */
	uint32_t outside; /* and one that stands for the way back from an excursion */
	struct table nodes;
	struct code_scope *older;
};

/* A block, which also stands for the branch that ends it. */
struct block_node {
	struct block block;
	struct code_scope *scope;
	uint32_t successors[2]; /* if not taken, and if taken; 0 until needed */
	uint64_t count;
};

/* What has happened since the last review of the width. */
struct review {
	size_t walked;
	size_t bits;
	uint32_t known;	      /* runs, at that review */
	uint32_t trial_start; /* the same when the width last grew */
	unsigned int ceiling;
};

struct runs {
	struct pt_run runs[MAX_RUNS];
	uint32_t slots[MAX_RUNS << SPARSENESS_ORDER];
	struct block_node nodes[MAX_NODES];
	uint32_t ends[MAX_RUNS]; /* of each run's steps, and so the start of the next one's */
	/* The nodes whose branches are taken. After a return comes the call it goes back to. */
	uint32_t steps[MAX_STEPS];

	struct run_index index;
	uint32_t run_count;
	uint32_t node_count;
	uint64_t walked;
	struct review review;
	bool full;
	struct blocks *blocks;
	struct table scopes;
	struct code_scope *newest;
};

/* The state while a new run is decoded from the code. */
struct learner {
	struct runs *runs;
	struct pt_run *run;
	uint32_t *step;
	uint32_t calls[RUN_PUSHES];
	uint32_t node;
	uint32_t bits;
	unsigned int count; /* of the bits */
	unsigned int after; /* as in a key */
};

static uint32_t new_node(struct runs *runs, struct code_scope *scope, const struct block *block)
{
	if (runs->node_count == MAX_NODES)
		return 0;
	runs->nodes[runs->node_count] = (struct block_node){ .block = *block, .scope = scope };
	return runs->node_count++;
}

/* 0 if there is no room. */
static uint32_t find_node(struct runs *runs, struct code_scope *scope, uint64_t ip)
{
	const struct block_node *node = table_get(&scope->nodes, ip);
	const struct block *block = NULL;
	struct block decoded;
	uint32_t number;

	if (node)
		return node - runs->nodes;
	/* The cache of blocks costs page faults, and pays only for a scope that keeps ending. */
	if (scope->renewed)
		block = blocks_find(runs->blocks, &scope->view, ip, scope->bits);
	else if (blocks_decode(runs->blocks, &scope->view, ip, scope->bits, &decoded))
		block = &decoded;
	number = block ? new_node(runs, scope, block) : 0;
	if (!number || !table_put(&scope->nodes, ip, &runs->nodes[number]))
		return 0;
	scope->transient |= block->transient;
	return number;
}

static void move_on(struct learner *learner, uint32_t from, bool taken)
{
	struct block_node *node = &learner->runs->nodes[from];

	learner->run->next = taken ? node->block.target : node->block.next;
	learner->node = node->successors[taken];
	if (!learner->node)
		learner->node = node->successors[taken] =
			find_node(learner->runs, node->scope, learner->run->next);
}

static bool take_bit(struct learner *learner)
{
	return learner->bits >> (learner->count - ++learner->run->consumed) & 1;
}

/* These return false at the end of the run. */

static bool leave(struct learner *learner, unsigned int exit)
{
	learner->run->exit = exit;
	learner->run->origin = learner->node;
	learner->run->next = 0;
	return false;
}

static bool push_call(struct learner *learner, const struct block *block)
{
	struct pt_run *run = learner->run;

	if (run->pushed == RUN_PUSHES)
		return false;
	learner->calls[run->pushed] = learner->node;
	run->pushes[run->pushed++] = block->next;
	if (run->pushed > run->peak)
		run->peak = run->pushed;
	return true;
}

static bool follow_direct(struct learner *learner, const struct block *block, bool taken)
{
	if (block_calls_directly(block) && !push_call(learner, block))
		return false;
	if (taken)
		*learner->step++ = learner->node;
	move_on(learner, learner->node, taken);
	return true;
}

static bool follow_return(struct learner *learner)
{
	struct pt_run *run = learner->run;

	if (!take_bit(learner))
		return leave(learner, RUN_FAILS);
	if (!run->pushed)
		return leave(learner, RUN_TAKES_TOP | RUN_POPS_SAME);
	*learner->step++ = learner->node;
	*learner->step++ = learner->calls[--run->pushed];
	move_on(learner, learner->calls[run->pushed], false);
	return true;
}

static bool follow_indirect(struct learner *learner, const struct block *block)
{
	if (learner->after == TIP_EVENT || learner->after == TIP_EXCURSION)
		return leave(learner, RUN_FAILS);
	if (block->end == BLOCK_INDIRECT_CALL && !push_call(learner, block))
		return false;
	return leave(learner, RUN_TAKES_TIP);
}

/* With no bits left, whether an excursion to @outside begins at the end of @block. */
static bool leaves_range(const struct block *block, uint64_t outside)
{
	if (block->end == BLOCK_CONDITIONAL)
		return outside == block->target || outside == block->next;
	if (block->end == BLOCK_JUMP || block->end == BLOCK_CALL)
		return outside == block->target;
	return block->end > BLOCK_CONDITIONAL;
}

static bool follow_excursion(struct learner *learner, const struct block *block)
{
	if (block->end != BLOCK_CONDITIONAL || learner->run->name.outside == block->target)
		*learner->step++ = learner->node | STEP_LEAVES;
	learner->node = learner->runs->nodes[learner->node].scope->outside;
	/* It was a call's if it comes back to where that returns to. */
	return leave(learner, RUN_TAKES_TIP | RUN_POPS_SAME);
}

static bool follow(struct learner *learner)
{
	const struct block *block = &learner->runs->nodes[learner->node].block;
	bool has_bit = learner->run->consumed < learner->count;
	bool may_get_bit = learner->after == AFTER_MORE_BITS;

	/* Only a packet ahead proves that execution went on. */
	if (!has_bit && learner->after == TIP_EVENT) {
		learner->run->exit = RUN_AT_EVENT;
		return false;
	}
	if (!has_bit && learner->after == TIP_EXCURSION &&
	    leaves_range(block, learner->run->name.outside))
		return follow_excursion(learner, block);
	switch (block->end) {
	case BLOCK_NO_CODE:
	case BLOCK_NO_INSTRUCTION:
		return leave(learner, RUN_FAILS);
	case BLOCK_GOES_ON:
	case BLOCK_PTWRITE:
	case BLOCK_SETS_CR3:
		return follow_direct(learner, block, false);
	case BLOCK_JUMP:
	case BLOCK_CALL:
		return follow_direct(learner, block, true);
	case BLOCK_CONDITIONAL:
		if (has_bit)
			return follow_direct(learner, block, take_bit(learner));
		return !may_get_bit && leave(learner, RUN_FAILS);
	case BLOCK_RETURN:
		if (has_bit)
			return follow_return(learner);
		return !may_get_bit &&
		       leave(learner, RUN_TAKES_TIP | RUN_POPS_SAME | RUN_POPS_OTHER);
	default:
		return follow_indirect(learner, block);
	}
}

/* Fills in the run after the last. False if there is no room. */
static bool make_run(struct runs *runs, const struct run_name *name)
{
	uint64_t key = name->key;
	struct code_scope *scope = runs->nodes[key >> KEY_ORIGIN_SHIFT].scope;
	uint32_t first_step = runs->ends[runs->run_count - 1];
	struct learner learner = {
		.runs = runs,
		.run = &runs->runs[runs->run_count],
		.step = runs->steps + first_step,
		.bits = key,
		.count = 31 - __builtin_clz(key % (1 << KEY_AFTER_SHIFT)),
		.after = key >> KEY_AFTER_SHIFT & AFTER_MORE_BITS,
	};

	if (runs->run_count == MAX_RUNS || first_step > MAX_STEPS - 2 * RUN_BRANCHES)
		return false;
	*learner.run = (struct pt_run){ *name, .next = name->ip, .origin = scope->root };
	learner.node = find_node(runs, scope, name->ip);
	for (size_t blocks = 1; learner.node && blocks < RUN_BRANCHES && follow(&learner);)
		blocks++;
	runs->ends[runs->run_count] = learner.step - runs->steps;
	return learner.node;
}

static size_t slot_count(const struct runs *runs)
{
	return (size_t)1 << (64 - runs->index.shift);
}

/* The slot that has the run, or the free one where it belongs. */
static uint32_t *probe(struct runs *runs, const struct run_name *name)
{
	size_t i = run_home(&runs->index, name), mask = slot_count(runs) - 1;

	while (runs->slots[i] && !run_is(&runs->runs[runs->slots[i]], name))
		i = (i + 1) & mask;
	return &runs->slots[i];
}

static void grow_index(struct runs *runs)
{
	memset(runs->slots, 0, slot_count(runs) * sizeof(*runs->slots));
	runs->index.shift--;
	for (uint32_t number = 1; number < runs->run_count; number++)
		*probe(runs, &runs->runs[number].name) = number;
}

/*
 * Wider keys mean fewer runs to walk, and more to learn. That pays for code that takes few ways
 * through long stretches of bits, as loops do, and not where the bits are as random as its data.
 */
static void review_width(struct runs *runs)
{
	struct review *review = &runs->review;
	unsigned int *width = &runs->index.width;
	bool settled = runs->run_count - review->known < review->walked / 1024;

	if (settled && *width < review->ceiling && 2 * review->bits > review->walked * *width) {
		*width += WIDTH_STEP;
		review->trial_start = runs->run_count;
	} else if (!settled && *width > WIDTH_LEAST &&
		   runs->run_count - review->trial_start > TRIAL_RUNS) {
		review->ceiling = *width -= WIDTH_STEP;
		review->trial_start = runs->run_count;
	}
	review->walked = review->bits = 0;
	review->known = runs->run_count;
}

void runs_note_walk(struct runs *runs, size_t count, size_t bits)
{
	runs->walked += count;
	runs->full |= runs->walked >= MAX_WALKED;
	runs->review.walked += count;
	runs->review.bits += bits;
	if (runs->review.walked >= REVIEW_RUNS)
		review_width(runs);
}

uint32_t runs_learn(struct runs *runs, struct run_name name)
{
	uint32_t *slot = probe(runs, &name), number = *slot;
	uint32_t *home = &runs->slots[run_home(&runs->index, &name)];

	if (!number) {
		if (!make_run(runs, &name)) {
			runs->full = true;
			return 0;
		}
		number = *slot = runs->run_count++;
		if (runs->run_count > slot_count(runs) >> SPARSENESS_ORDER)
			grow_index(runs);
	} else if (runs->runs[number].count >= runs->runs[*home].count) {
		/*
		 * The more used run moves to the home slot. Linear probing still finds the other.
		 */
		*slot = *home;
		*home = number;
	}
	return number;
}

uint32_t runs_enter(struct runs *runs, const struct code_view *view, unsigned int bits)
{
	uint64_t key = (uintptr_t)view->space + bits / 16;
	struct code_scope *scope = table_get(&runs->scopes, key);

	if (!scope || (scope->transient && !code_same_moment(&scope->view, view))) {
		bool renewed = scope;

		scope = calloc(1, sizeof(*scope));
		if (!scope)
			return 0;
		scope->older = runs->newest;
		runs->newest = scope;
		scope->bits = bits;
		scope->renewed = renewed;
		scope->root = new_node(runs, scope, &(struct block){ .end = BLOCK_NO_CODE });
		scope->outside =
			new_node(runs, scope, &(struct block){ .end = BLOCK_NO_INSTRUCTION });
		if (!scope->outside || !table_put(&runs->scopes, key, scope)) {
			runs->full = true;
			return 0;
		}
	}
	scope->view = *view;
	return scope->root;
}

/* The branch that led to @run, if one did. */
static size_t expand_entry(const struct runs *runs, const struct pt_run *run,
			   struct dstrace_branch *branch)
{
	const struct block *origin = &runs->nodes[run->name.key >> KEY_ORIGIN_SHIFT].block;

	*branch = (struct dstrace_branch){ origin->last, run->name.ip,
					   origin->end == BLOCK_NO_INSTRUCTION
						   ? DSTRACE_BRANCH_FROM_OUTSIDE
						   : 0 };
	return origin->end != BLOCK_NO_CODE;
}

/* Returns the step after. */
static const uint32_t *expand_step(const struct runs *runs, const struct pt_run *run,
				   const uint32_t *step, struct dstrace_branch *branch)
{
	bool leaves = *step & STEP_LEAVES;
	const struct block *block = &runs->nodes[*step++ & ~STEP_LEAVES].block;

	*branch = (struct dstrace_branch){ block->last, block->target, 0 };
	if (leaves)
		branch->to = run->name.outside;
	else if (block->end == BLOCK_RETURN)
		branch->to = runs->nodes[*step++].block.next;
	return step;
}

size_t runs_expand(const struct runs *runs, uint32_t number, struct dstrace_branch *branches)
{
	const uint32_t *step = runs->steps + runs->ends[number - 1];
	const uint32_t *end = runs->steps + runs->ends[number];
	size_t count = expand_entry(runs, &runs->runs[number], branches);

	while (step < end)
		step = expand_step(runs, &runs->runs[number], step, &branches[count++]);
	return count;
}

/* Direct branches add up in their nodes first, which needs no hashing. */
static bool tally_run(struct runs *runs, uint32_t number, struct tally *tally)
{
	const struct pt_run *run = &runs->runs[number];
	const struct dstrace_space *space =
		runs->nodes[run->name.key >> KEY_ORIGIN_SHIFT].scope->view.space;
	const uint32_t *step = runs->steps + runs->ends[number - 1];
	struct dstrace_branch branches[RUN_BRANCHES];
	size_t count = expand_entry(runs, run, branches);

	while (step < runs->steps + runs->ends[number]) {
		if ((*step & STEP_LEAVES) || runs->nodes[*step].block.end == BLOCK_RETURN)
			step = expand_step(runs, run, step, &branches[count++]);
		else
			runs->nodes[*step++].count += run->count;
	}
	return tally_add(tally, space, branches, count, run->count);
}

static bool tally_all(struct runs *runs, struct tally *tally)
{
	for (uint32_t number = 1; number < runs->run_count; number++) {
		if (runs->runs[number].count && !tally_run(runs, number, tally))
			return false;
	}
	for (uint32_t number = 1; number < runs->node_count; number++) {
		const struct block_node *node = &runs->nodes[number];
		struct dstrace_branch branch = { node->block.last, node->block.target, 0 };

		if (node->count &&
		    !tally_add(tally, node->scope->view.space, &branch, 1, node->count))
			return false;
	}
	return true;
}

static void forget_scopes(struct runs *runs)
{
	while (runs->newest) {
		struct code_scope *scope = runs->newest;

		runs->newest = scope->older;
		free(scope->nodes.slots);
		free(scope);
	}
	free(runs->scopes.slots);
	runs->scopes = (struct table){ 0 };
}

static void start_empty(struct runs *runs)
{
	runs->index =
		(struct run_index){ runs->runs, runs->slots, 64 - FIRST_SLOTS_ORDER, WIDTH_LEAST };
	runs->review = (struct review){ .ceiling = WIDTH_MOST };
	runs->walked = 0;
	runs->run_count = runs->node_count = 1;
	runs->runs[0].successor = 0;
	runs->full = false;
}

bool runs_drain(struct runs *runs, struct tally *tally)
{
	bool added = !tally || tally_all(runs, tally);

	forget_scopes(runs);
	memset(runs->slots, 0, slot_count(runs) * sizeof(*runs->slots));
	start_empty(runs);
	return added;
}

bool runs_are_full(const struct runs *runs)
{
	return runs->full;
}

const struct run_index *runs_index(const struct runs *runs)
{
	return &runs->index;
}

struct runs *runs_open(struct blocks *blocks)
{
	struct runs *runs = mmap(NULL, sizeof(*runs), PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (runs == MAP_FAILED)
		return NULL;
	/* Lookups are all over these. */
	madvise(runs, offsetof(struct runs, ends), MADV_HUGEPAGE);
	runs->blocks = blocks;
	start_empty(runs);
	return runs;
}

void runs_close(struct runs *runs)
{
	if (!runs)
		return;
	forget_scopes(runs);
	munmap(runs, sizeof(*runs));
}
