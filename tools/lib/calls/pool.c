// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>

#include "calls/pool.h"

/* Of a group, in search of one that the same thread suspended. */
#define WAITERS_SEARCHED 16

struct waiter {
	struct waiter *next;
	const struct route *route;
	uint64_t time;
	uint64_t serial;
	uint32_t fiber;
	uint16_t revealed;
};

struct group {
	struct group *next;
	const struct link *chain;
	const struct route *owner; /* of a thread's own stack, which no other resumes */
	struct waiter *first;
	struct waiter **end;
	uint32_t doubt;
	bool is_listed; /* in its place */
};

struct place {
	struct place *next;
	struct group *first;
	struct group **end;
	bool is_switch;
};

struct returning {
	const struct link *link;
	bool is_only;
};

static void *find_or_add(struct pool *pool, struct table *table, uint64_t key, size_t size)
{
	void *value = table_get(table, key);

	if (value)
		return value;
	value = arena_alloc(&pool->arena, size);
	if (value && table_put(table, key, value))
		return value;
	pool->no_memory = true;
	return NULL;
}

void pool_add(struct pool *pool, const struct suspended *stack, uint64_t address, bool surely,
	      const struct route *route, uint64_t time)
{
	const struct route *owner = stack->fiber ? NULL : route;
	uint64_t key = hash_number((uintptr_t)stack->chain) + (uintptr_t)owner;
	struct place *place = find_or_add(pool, &pool->places, address, sizeof(*place));
	struct group *group = find_or_add(pool, &pool->groups, key, sizeof(*group));
	struct waiter *waiter = pool->spare ?: arena_alloc(&pool->arena, sizeof(*waiter));

	if (!place || !group || !waiter) {
		pool->no_memory = true;
		return;
	}
	if (!place->end) {
		*place = (struct place){ .next = pool->all, .end = &place->first };
		pool->all = place;
	}
	place->is_switch |= surely;
	if (!group->is_listed) {
		*group = (struct group){ .chain = stack->chain, .owner = owner, .is_listed = true };
		*place->end = group;
		place->end = &group->next;
	}
	if (!group->first) {
		group->end = &group->first;
		group->doubt = 0;
	}
	group->doubt = MAX(group->doubt, stack->doubt);
	pool->spare = waiter->next;
	*waiter = (struct waiter){
		NULL, route, time, pool->waiters++, stack->fiber, stack->revealed
	};
	*group->end = waiter;
	group->end = &waiter->next;
}

bool pool_is_switch(const struct pool *pool, uint64_t address)
{
	const struct place *place = table_get(&pool->places, address);

	return place && place->is_switch;
}

static struct waiter **find_waiter(struct group *group, const struct route *route, uint64_t time)
{
	struct waiter **at = &group->first, **found = NULL;

	if (group->owner && group->owner != route)
		return NULL;
	for (int i = 0; *at && (i < WAITERS_SEARCHED || !found); i++, at = &(*at)->next) {
		if ((*at)->route == route)
			return at;
		if (!found && (*at)->time <= time)
			found = at;
	}
	return found;
}

static void search_place(struct pool *pool, struct place *place, const struct evidence *evidence,
			 const struct route *route, uint64_t time)
{
	struct group **at = &place->first;

	while (*at && pool->compared < SEARCH_MAX) {
		struct match match = { *at, find_waiter(*at, route, time), { 0 } };
		enum fit_rank best = pool->match_count ? pool->matches->fit.rank : FIT_AMENDED;

		if (!match.group->first) {
			match.group->is_listed = false;
			*at = match.group->next;
			if (!*at)
				place->end = at;
			continue;
		}
		at = &match.group->next;
		if (!match.waiter)
			continue;
		pool->compared++;
		match.fit = fit_chain(match.group->chain, match.group->doubt, evidence);
		if (match.fit.rank > best)
			pool->match_count = 0;
		if (match.fit.rank >= best)
			pool->matches[pool->match_count++] = match;
	}
}

enum fit_rank pool_search(struct pool *pool, uint64_t address, const struct evidence *evidence,
			  const struct route *route, uint64_t time)
{
	struct place *place = table_get(&pool->places, address);

	pool->match_count = pool->compared = 0;
	if (address && place)
		search_place(pool, place, evidence, route, time);
	/* Stacks that wait where none was ever resumed are mostly those of fibers that have ended.
	 */
	for (int surely = 1; !address && surely >= 0 && !pool->match_count; surely--) {
		for (place = pool->all; place; place = place->next) {
			if (place->is_switch == surely)
				search_place(pool, place, evidence, route, time);
		}
	}
	return pool->match_count ? pool->matches->fit.rank : FIT_NONE;
}

/* A wrong guess shows when a frame returns elsewhere. Its real callers are then among these. */
static void list_frames(struct pool *pool, const struct link *link)
{
	for (; link->outer && !table_get(&pool->listed, (uintptr_t)link); link = link->outer) {
		struct returning *frame = find_or_add(pool, &pool->by_return,
						      link->frame.return_address, sizeof(*frame));
		const struct link *a = link, *b;

		if (!frame || !table_put(&pool->listed, (uintptr_t)link, pool)) {
			pool->no_memory = true;
			return;
		}
		b = frame->link;
		if (!b)
			*frame = (struct returning){ link, true };
		else if (chains_part(&a, &b))
			frame->is_only = false;
	}
}

const struct link *pool_find_frame(const struct pool *pool, uint64_t address, bool *is_only)
{
	const struct returning *frame = table_get(&pool->by_return, address);

	*is_only = frame && frame->is_only && !pool->is_partial;
	return frame ? frame->link : NULL;
}

/* Either may be the one that ran, so the callers that they do not share are in doubt in both. */
static void confuse(struct pool *pool, struct match *chosen, struct match *rival)
{
	const struct link *a = chosen->fit.last, *b = rival->fit.last;
	uint32_t *ours = &chosen->group->doubt, *theirs = &rival->group->doubt;

	if (chains_part(&a, &b)) {
		*ours = MAX(*ours, MAX(a->depth - 1, 1));
		*theirs = MAX(*theirs, MAX(b->depth - 1, 1));
		list_frames(pool, a);
		list_frames(pool, b);
	} else {
		*ours = *theirs = MAX(*ours, *theirs);
	}
}

/* Schedulers tend to keep a fiber on its thread, and to resume the one that has waited longest. */
static bool is_likelier(const struct waiter *a, const struct waiter *b, const struct route *route)
{
	if ((a->route == route) != (b->route == route))
		return a->route == route;
	return a->serial < b->serial;
}

bool pool_take(struct pool *pool, const struct route *route, struct suspended *stack)
{
	struct match *chosen = pool->matches, *end = chosen + pool->match_count;
	bool unseen = pool->is_partial || pool->compared == SEARCH_MAX;
	struct waiter *waiter;
	struct group *group;

	for (struct match *match = chosen + 1; match < end; match++) {
		if (is_likelier(*match->waiter, *chosen->waiter, route))
			chosen = match;
	}
	for (struct match *match = pool->matches; match < end; match++) {
		if (match != chosen)
			confuse(pool, chosen, match);
	}
	group = chosen->group;
	waiter = *chosen->waiter;
	*stack = (struct suspended){ group->chain, waiter->fiber, group->doubt, waiter->revealed };
	if (unseen)
		stack->doubt = MAX(stack->doubt, chosen->fit.last->depth - 1);
	*chosen->waiter = waiter->next;
	if (!waiter->next)
		group->end = chosen->waiter;
	waiter->next = pool->spare;
	pool->spare = waiter;
	return pool->match_count > 1 || group->first || (unseen && chosen->fit.last->outer) ||
	       chosen->fit.rank == FIT_AMENDED;
}

void pool_clear(struct pool *pool)
{
	free(pool->groups.slots);
	free(pool->places.slots);
	free(pool->by_return.slots);
	free(pool->listed.slots);
	arena_free(&pool->arena);
	*pool = (struct pool){ .no_memory = pool->no_memory };
}
