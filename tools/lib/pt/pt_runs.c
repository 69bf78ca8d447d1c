// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/mman.h>

#include "base/array.h"
#include "pt/pt_runs.h"

/* These bound the memory, at about 40 MiB. Pages that are never touched cost nothing. */
#define MAX_NODES (1 << 17)
#define MAX_STEPS (1 << 20)

/* No count of a run can overflow before this many have been walked, and a few spans more. */
#define MAX_WALKED (1U << 31)

/* The widths of keys, in bits. */
#define WIDTH_LEAST 13
#define WIDTH_STEP  5
#define WIDTH_MOST  28

/* The width is reviewed each time that this many runs have been walked. */
#define REVIEW_RUNS (1 << 15)

/* To learn a run costs as much as to walk a hundred. This many may be spent to try a width. */
#define TRIAL_RUNS 4096

/* In a step: its branch goes to the outside of its run. */
#define STEP_LEAVES (1U << 31)

#define SLOTS_ORDER (MAX_RUNS_ORDER + 1)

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
	struct pt_run cache[1 << RUN_CACHE_ORDER];
	uint32_t slots[1 << SLOTS_ORDER]; /* a run's number, below some bits of its hash; or 0 */
	struct pt_run runs[MAX_RUNS];	  /* from 1 on */
	struct block_node nodes[MAX_NODES];
	uint32_t ends[MAX_RUNS]; /* of each run's steps, and so the start of the next one's */
	/* The nodes whose branches are taken. After a return comes the call it goes back to. */
	uint32_t steps[MAX_STEPS];

	uint32_t counts[MAX_RUNS];

	unsigned int width;
	uint32_t run_count;
	uint32_t node_count;
	uint64_t walked;
	struct review review;
	bool full;
	struct blocks *blocks;
	struct table scopes;
	struct code_scope *newest;
	void *mapping;
};

#define HUGE_PAGE    (2 << 20)
#define MAPPING_SIZE (sizeof(struct runs) + HUGE_PAGE)

enum pop {
	POP_NEVER,
	POP_IF_THERE, /* if the run goes on at the address on top of the stack */
	POP_ALWAYS,
};

/* The state while a new run is decoded from the code. */
struct learner {
	struct runs *runs;
	struct pt_run *run;
	uint32_t *step;
	uint32_t calls[RUN_PUSHES];
	uint32_t node;
	uint64_t bits;	    /* the oldest is the top one */
	unsigned int count; /* of the bits */
	unsigned int taken;
	unsigned int after; /* an enum tip_kind, or MORE_BITS */
	enum pop pop;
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
	return learner->bits << learner->taken++ >> 63;
}

/* These return false at the end of the run. */

static bool stop(struct learner *learner, enum run_stop why)
{
	learner->run->stop = why;
	return false;
}

/* The code does not tell where the branch goes. @source is the flag for what does. */
static bool leave(struct learner *learner, int8_t *source, enum pop pop)
{
	*source = -1;
	learner->run->origin = learner->node << KEY_ORIGIN_SHIFT;
	learner->run->next = 0;
	learner->pop = pop;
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
		return stop(learner, RUN_FAILS);
	if (!run->pushed)
		return leave(learner, &run->takes_top, POP_ALWAYS);
	*learner->step++ = learner->node;
	*learner->step++ = learner->calls[--run->pushed];
	move_on(learner, learner->calls[run->pushed], false);
	return true;
}

static bool follow_indirect(struct learner *learner, const struct block *block)
{
	if (learner->after == TIP_EVENT || learner->after == TIP_EXCURSION)
		return stop(learner, RUN_FAILS);
	if (block->end == BLOCK_INDIRECT_CALL && !push_call(learner, block))
		return false;
	return leave(learner, &learner->run->takes_tip, POP_NEVER);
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
	return leave(learner, &learner->run->takes_tip, POP_IF_THERE);
}

static bool follow(struct learner *learner)
{
	const struct block *block = &learner->runs->nodes[learner->node].block;
	bool has_bit = learner->taken < learner->count;
	bool may_get_bit = learner->after == MORE_BITS;

	/* Only a packet ahead proves that execution went on. */
	if (!has_bit && learner->after == TIP_EVENT)
		return stop(learner, RUN_AT_EVENT);
	if (!has_bit && learner->after == TIP_EXCURSION &&
	    leaves_range(block, learner->run->name.outside))
		return follow_excursion(learner, block);
	switch (block->end) {
	case BLOCK_NO_CODE:
	case BLOCK_NO_INSTRUCTION:
		return stop(learner, RUN_FAILS);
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
		return !may_get_bit && stop(learner, RUN_FAILS);
	case BLOCK_RETURN:
		if (has_bit)
			return follow_return(learner);
		return !may_get_bit && leave(learner, &learner->run->takes_tip, POP_ALWAYS);
	default:
		return follow_indirect(learner, block);
	}
}

static const struct block_node *origin_of(const struct runs *runs, const struct pt_run *run)
{
	return &runs->nodes[(uint32_t)run->name.key >> KEY_ORIGIN_SHIFT];
}

/* From the name in @run. It gets the next number. False if there is no room. */
static bool make_run(struct runs *runs, struct pt_run *run)
{
	struct code_scope *scope = origin_of(runs, run)->scope;
	uint32_t first_step = runs->ends[runs->run_count - 1];
	uint8_t reach = run->name.key;
	struct learner learner = {
		.runs = runs,
		.run = run,
		.step = runs->steps + first_step,
		.bits = run->name.key,
		.count = tip_position(reach),
		.after = tip_kind(reach),
	};

	if (runs->run_count == MAX_RUNS || first_step > MAX_STEPS - 2 * RUN_BRANCHES)
		return false;
	*run = (struct pt_run){ run->name, .next = run->name.ip, .number = runs->run_count,
				.origin = scope->root << KEY_ORIGIN_SHIFT };
	learner.node = find_node(runs, scope, run->name.ip);
	for (size_t blocks = 1; learner.node && blocks < RUN_BRANCHES && follow(&learner);)
		blocks++;
	/* That is where a return goes if the stack is empty. */
	if (!run->name.ip)
		run->stop = RUN_FAILS;
	for (size_t i = run->pushed; i < RUN_PUSHES; i++)
		run->pushes[i] = run->pushed ? run->pushes[i - 1] : 0;
	run->consumed = tip_place(learner.taken, 0);
	run->deepens[0] = (int8_t)(run->pushed - (learner.pop == POP_ALWAYS));
	run->deepens[1] = (int8_t)(run->pushed - (learner.pop != POP_NEVER));
	runs->ends[runs->run_count] = learner.step - runs->steps;
	return learner.node;
}

/*
 * Wider keys mean fewer runs to walk, and more to learn. That pays for code that takes few ways
 * through long stretches of bits, as loops do, and not where the bits are as random as its data.
 */
static void review_width(struct runs *runs)
{
	struct review *review = &runs->review;
	unsigned int *width = &runs->width;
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

void runs_count(struct runs *runs, const uint32_t *numbers, size_t count)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		runs->counts[numbers[i]]++;
}

bool runs_learn(struct runs *runs, const struct run_name *name, struct pt_run *run)
{
	uint64_t hash = hash_number(run_hash(name));
	uint32_t tag = hash & -MAX_RUNS;
	size_t i = hash >> (64 - SLOTS_ORDER);

	for (; runs->slots[i]; i = (i + 1) % ARRAY_SIZE(runs->slots)) {
		uint32_t number = runs->slots[i] ^ tag;

		if (number < MAX_RUNS && !memcmp(&runs->runs[number].name, name, sizeof(*name))) {
			*run = runs->runs[number];
			return true;
		}
	}
	run->name = *name;
	if (!make_run(runs, run)) {
		run->name.key = 0;
		runs->full = true;
		return false;
	}
	runs->slots[i] = tag | run->number;
	runs->runs[runs->run_count++] = *run;
	return true;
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
	return scope->root << KEY_ORIGIN_SHIFT;
}

/* The branch that led to @run, if one did. */
static size_t expand_entry(const struct runs *runs, const struct pt_run *run,
			   struct dstrace_branch *branch)
{
	const struct block *origin = &origin_of(runs, run)->block;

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
	const struct dstrace_space *space = origin_of(runs, run)->scope->view.space;
	const uint32_t *step = runs->steps + runs->ends[number - 1];
	struct dstrace_branch branches[RUN_BRANCHES];
	size_t count = expand_entry(runs, run, branches);

	while (step < runs->steps + runs->ends[number]) {
		if ((*step & STEP_LEAVES) || runs->nodes[*step].block.end == BLOCK_RETURN)
			step = expand_step(runs, run, step, &branches[count++]);
		else
			runs->nodes[*step++].count += runs->counts[number];
	}
	return tally_add(tally, space, branches, count, runs->counts[number]);
}

static bool tally_all(struct runs *runs, struct tally *tally)
{
	for (uint32_t number = 1; number < runs->run_count; number++) {
		if (runs->counts[number] && !tally_run(runs, number, tally))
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

/* Fresh pages are cleared too, for the reason that slots_alloc() gives. */
static void start_empty(struct runs *runs)
{
	memset(runs->cache, 0, sizeof(runs->cache));
	memset(runs->slots, 0, sizeof(runs->slots));
	runs->width = WIDTH_LEAST;
	runs->review = (struct review){ .ceiling = WIDTH_MOST };
	runs->walked = 0;
	runs->run_count = runs->node_count = 1;
	runs->full = false;
}

bool runs_drain(struct runs *runs, struct tally *tally)
{
	bool added = !tally || tally_all(runs, tally);

	forget_scopes(runs);
	memset(runs->counts, 0, runs->run_count * sizeof(*runs->counts));
	start_empty(runs);
	return added;
}

bool runs_are_full(const struct runs *runs)
{
	return runs->full;
}

struct pt_run *runs_cache(struct runs *runs)
{
	return runs->cache;
}

unsigned int runs_width(const struct runs *runs)
{
	return runs->width;
}

struct runs *runs_open(struct blocks *blocks)
{
	char *mapping = mmap(NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct runs *runs;

	if (mapping == MAP_FAILED)
		return NULL;
	runs = (struct runs *)(mapping + -(uintptr_t)mapping % HUGE_PAGE);
	/* Lookups are all over these. */
	madvise(runs, offsetof(struct runs, ends), MADV_HUGEPAGE);
	runs->mapping = mapping;
	runs->blocks = blocks;
	start_empty(runs);
	return runs;
}

void runs_close(struct runs *runs)
{
	if (!runs)
		return;
	forget_scopes(runs);
	munmap(runs->mapping, MAPPING_SIZE);
}
