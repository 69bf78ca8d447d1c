// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Whether a run ends in a direct branch, a return or an indirect branch is as unpredictable as the
 * traced program. So those cases are handled with masks, and not with conditional branches.
 *
 * Each run is found by what the one before has left, so a single walk mostly waits for its loads.
 * Several walks that take turns fill each other's waits.
 */
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "pt/pt_walk.h"

#define likely(condition)   __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define hot_inline	    inline __attribute__((always_inline))
#define hot_loop	    __attribute__((target_clones("arch=x86-64-v3", "default")))

/* Up to this, any run has room on the stack. */
#define ROOMY_DEPTH (PT_RETURN_STACK - RUN_PUSHES)

static void set_floor(struct pt_walk *walk, uint64_t *floor)
{
	floor[-1] = 0;
	walk->floor = floor;
}

/*
 * Takes back a pop of the empty stack, or drops the oldest entries, as the hardware does to make
 * room for @more. Returns the new top.
 */
static __attribute__((noinline)) uint64_t *mend_stack(struct pt_walk *walk, uint64_t *top,
						      size_t more)
{
	size_t kept = PT_RETURN_STACK - more;
	uint64_t *floor;

	if (top <= walk->floor + kept)
		return MAX(top, walk->floor);
	floor = top - kept;
	if (floor + PT_RETURN_STACK > walk->stack + WALK_STACK_ROOM)
		floor = memmove(walk->stack + 1, floor, kept * sizeof(*top));
	set_floor(walk, floor);
	return floor + kept;
}

/* What all walks have in common, to be kept in registers. */
struct ground {
	const uint8_t *bits;
	struct pt_run *cache;
	uint32_t widest; /* the reach of a key that is full of bits */
	bool has_excursions;
};

static hot_inline struct ground ground_of(const struct pt_span *span, struct runs *runs,
					  bool has_excursions)
{
	return (struct ground){ span->bits, runs_cache(runs),
				tip_place(runs_width(runs), MORE_BITS), has_excursions };
}

static hot_inline void name_next(struct pt_walk *walk, const struct ground *ground, uint64_t ip,
				 uint32_t origin)
{
	uint32_t position = tip_position(walk->place), reach = walk->tip->place - walk->place;
	struct run_name name = { .ip = ip };
	uint64_t word;

	if (ground->has_excursions)
		walk->name.outside = name.outside =
			walk->tip->outside & -(uint64_t)(reach < ground->widest);
	reach = MIN(reach, ground->widest);
	memcpy(&word, ground->bits + position / 8, sizeof(word));
	word = be64toh(word) << position % 8 & ~(UINT64_MAX >> tip_position(reach));
	walk->name.key = name.key = word | (origin | reach);
	walk->name.ip = ip;
	walk->run = &ground->cache[run_hash(&name) >> (64 - RUN_CACHE_ORDER)];
	__builtin_prefetch(walk->run);
}

static hot_inline bool is_cached(const struct pt_walk *walk, const struct ground *ground)
{
	const struct run_name *name = &walk->run->name;

	return likely(name->key == walk->name.key) && likely(name->ip == walk->name.ip) &&
	       likely(!ground->has_excursions || name->outside == walk->name.outside);
}

/* False at a stop. */
static hot_inline bool take_run(struct pt_walk *walk, const struct ground *ground)
{
	const struct pt_run *run = walk->run;
	uint64_t *top = walk->top, ip, newest;
	int8_t takes_tip;

	if (unlikely((uintptr_t)top - (uintptr_t)walk->floor > ROOMY_DEPTH * sizeof(*top)))
		top = mend_stack(walk, top, run->peak);
	takes_tip = run->takes_tip;
	ip = run->next | (walk->tip->ip & takes_tip) | (top[-1] & run->takes_top);
	newest = run->pushes[RUN_PUSHES - 1] | (top[-1] & -(uint64_t)!run->pushed);
	memcpy(top, run->pushes, sizeof(run->pushes));
	walk->top = top + run->deepens[ground->has_excursions && newest == ip];
	walk->tip = (const void *)((const char *)walk->tip + (sizeof(*walk->tip) & takes_tip));
	*walk->log++ = run->number;
	walk->place += run->consumed;
	if (unlikely(walk->place < walk->tip[-1].earliest || walk->log == walk->log_end))
		return false;
	if (unlikely(run->stop)) {
		walk->fits = run->stop == RUN_AT_EVENT;
		walk->name.ip = ip;
		return false;
	}
	name_next(walk, ground, ip, run->origin);
	return true;
}

static hot_inline struct pt_walk *take_turns(struct pt_walk *walk, struct runs *runs,
					     const struct ground ground)
{
	for (;; walk = walk->next) {
		if (!is_cached(walk, &ground) && !runs_learn(runs, &walk->name, walk->run))
			return walk;
		if (!take_run(walk, &ground))
			return walk;
	}
}

/* Most traces have no excursions, and their loop is a fifth shorter. */
static hot_loop struct pt_walk *walk_ring(struct pt_walk *walk, const struct pt_span *span,
					  struct runs *runs)
{
	return span->has_excursions ? take_turns(walk, runs, ground_of(span, runs, true))
				    : take_turns(walk, runs, ground_of(span, runs, false));
}

struct pt_walk *pt_walk_on(struct pt_walk *walk, const struct pt_span *span, struct runs *runs)
{
	return walk_ring(walk, span, runs);
}

bool pt_walk_begin(struct pt_walk *walk, const struct pt_span *span, struct runs *runs,
		   const struct pt_state *state, const struct code_view *view)
{
	uint32_t origin = runs_enter(runs, view, pt_state_bits(state));
	const struct ground ground = ground_of(span, runs, true);

	set_floor(walk, walk->stack + 1);
	walk->top = walk->floor;
	for (unsigned int i = state->depth; i--;)
		*walk->top++ = state->returns[(state->top - i) % PT_RETURN_STACK];
	name_next(walk, &ground, state->ip, origin);
	walk->fits = false;
	return origin;
}

bool pt_walk_end(const struct pt_walk *walk, struct pt_state *state)
{
	if (!walk->fits)
		return false;
	state->ip = walk->name.ip;
	state->paged = false;
	state->depth = walk->top - walk->floor;
	state->top = state->depth - 1;
	memcpy(state->returns, walk->floor, state->depth * sizeof(*walk->floor));
	return true;
}
