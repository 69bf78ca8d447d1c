// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Whether a run ends in a direct branch, a return or an indirect branch is as unpredictable as the
 * traced program. So those cases are handled with masks, and not with conditional branches.
 *
 * Finding the next run takes two dependent loads, its hash slot and then the run, which often miss
 * the CPU's cache. walk_in_turns() hides that: it takes one run of each of several walks in turn,
 * and prefetches for the others. walk_alone() has only one walk, so it first tries the run that
 * followed this one last time.
 */
#include <endian.h>
#include <string.h>

#include "pt/pt_walk.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define hot_inline	    inline __attribute__((always_inline))
#define hot_loop	    __attribute__((target_clones("arch=x86-64-v3", "default")))

/* Drops the oldest entries, as the hardware does to make room for @more. Returns the new top. */
static uint64_t *make_room(struct pt_walk *walk, uint64_t *top, size_t more)
{
	size_t kept = PT_RETURN_STACK - more;

	walk->floor = top - kept;
	if (walk->floor + PT_RETURN_STACK > walk->stack + WALK_STACK_ROOM)
		walk->floor = memmove(walk->stack + 1, walk->floor, kept * sizeof(*top));
	return walk->floor + kept;
}

static hot_inline uint64_t mask_of(uint64_t exit, enum run_exit flag)
{
	return (int64_t)(exit << __builtin_clzll(flag)) >> 63;
}

static hot_inline void name_next(const struct pt_walk *walk, struct run_name *name,
				 const struct pt_tip *tip, uint32_t position, uint64_t ip,
				 uint64_t origin)
{
	uint32_t count = tip->position - position;
	uint64_t more = -(uint64_t)(count > walk->width), word;

	if (count > walk->width)
		count = walk->width;
	memcpy(&word, walk->bits + position / 8, sizeof(word));
	name->key = origin << KEY_ORIGIN_SHIFT | (uint32_t)(tip->kind | more) << KEY_AFTER_SHIFT |
		    (be64toh(word) << position % 8 >> 1 | 1ULL << 63) >> (~count & 63);
	name->outside = tip->outside & ~more;
	name->ip = ip;
}

static hot_inline const uint32_t *home_slot(const struct run_index *index,
					    const struct pt_place *place)
{
	return &index->slots[run_home(index, &place->next)];
}

/* @place may be a copy of the walk's own, to live in registers. False at a stop. */
static hot_inline bool take_run(struct pt_walk *walk, struct pt_place *place, struct pt_run *runs,
				uint32_t number)
{
	struct pt_run *run = &runs[number];
	const struct pt_tip *tip = place->tip;
	uint64_t *top = place->top, exit = run->exit, takes_tip = mask_of(exit, RUN_TAKES_TIP), ip;
	uint32_t position = place->position + run->consumed;

	if (unlikely(place->log == walk->log_end))
		return false;
	if (unlikely(top + run->peak > walk->floor + PT_RETURN_STACK))
		top = make_room(walk, top, run->peak);
	memcpy(top, run->pushes, sizeof(run->pushes));
	top += run->pushed;
	*place->log++ = number;
	run->count += walk->weight;
	if (unlikely(exit >= RUN_AT_EVENT)) {
		place->next.ip = run->next;
		place->position = position;
		place->top = top;
		walk->fits = exit == RUN_AT_EVENT;
		return false;
	}
	if (unlikely(((tip->position - position) & takes_tip) > tip->slack))
		return false;
	ip = run->next | (top[-1] & mask_of(exit, RUN_TAKES_TOP)) | (tip->ip & takes_tip);
	top -= exit >> (top[-1] == ip) & 1;
	if (unlikely(top < walk->floor)) {
		if (exit & RUN_TAKES_TOP)
			return false;
		top++;
	}
	tip = (const void *)((const char *)tip + (sizeof(*tip) & takes_tip));
	name_next(walk, &place->next, tip, position, ip, run->origin);
	place->position = position;
	place->top = top;
	place->tip = tip;
	return true;
}

static hot_loop void walk_alone(struct pt_walk *walk, struct runs *runs)
{
	struct run_index index = *runs_index(runs);
	struct pt_place place = walk->place;
	uint32_t number = 0;

	do {
		struct pt_run *before = &index.runs[number];

		/*
		 * If the same run follows as last time, the CPU can speculate past the hash
		 * look-up.
		 */
		number = before->successor;
		if (run_is(&index.runs[number], &place.next))
			continue;
		number = *home_slot(&index, &place);
		if (unlikely(!run_is(&index.runs[number], &place.next))) {
			number = runs_learn(runs, place.next);
			if (!number)
				break;
			index = *runs_index(runs);
		}
		before->successor = number;
	} while (take_run(walk, &place, index.runs, number));
	walk->place = place;
}

/* A walk's hash slot is prefetched after its turn, and its run half a round later. */
static hot_loop size_t walk_in_turns(struct pt_walk *const *walks, size_t count, struct runs *runs)
{
	struct run_index index = *runs_index(runs);
	struct pt_walk *round[2 * WALKS_MAX];
	struct pt_walk **turn = round, **end = round + count;

	memcpy(round, walks, count * sizeof(struct pt_walk *));
	memcpy(end, walks, count * sizeof(struct pt_walk *));
	for (;;) {
		struct pt_walk *walk = *turn, *later = turn[count / 2];
		struct pt_place *place = &walk->place;
		uint32_t number = *walk->slot;

		__builtin_prefetch(&index.runs[*later->slot]);
		if (unlikely(!run_is(&index.runs[number], &place->next))) {
			number = runs_learn(runs, place->next);
			if (!number)
				break;
			index = *runs_index(runs);
		}
		if (unlikely(!take_run(walk, place, index.runs, number)))
			break;
		walk->slot = home_slot(&index, place);
		__builtin_prefetch(walk->slot);
		if (++turn == end)
			turn = round;
	}
	return turn - round;
}

size_t pt_walk_on(struct pt_walk *const *walks, size_t count, struct runs *runs)
{
	if (count > 1)
		return walk_in_turns(walks, count, runs);
	walk_alone(walks[0], runs);
	return 0;
}

bool pt_walk_begin(struct pt_walk *walk, struct runs *runs, const struct pt_state *state,
		   const struct code_view *view)
{
	uint32_t origin = runs_enter(runs, view, pt_state_bits(state));
	struct pt_place *place = &walk->place;

	place->top = walk->floor = walk->stack + 1;
	for (unsigned int i = state->depth; i--;)
		*place->top++ = state->returns[(state->top - i) % PT_RETURN_STACK];
	walk->width = runs_index(runs)->width;
	name_next(walk, &place->next, place->tip, place->position, state->ip, origin);
	walk->slot = home_slot(runs_index(runs), place);
	walk->fits = false;
	return origin;
}

bool pt_walk_end(const struct pt_walk *walk, struct pt_state *state)
{
	if (!walk->fits)
		return false;
	state->ip = walk->place.next.ip;
	state->paged = false;
	state->depth = walk->place.top - walk->floor;
	state->top = state->depth - 1;
	memcpy(state->returns, walk->floor, state->depth * sizeof(*walk->floor));
	return true;
}
