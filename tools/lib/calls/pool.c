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
	struct group *older; /* of all that its place has had */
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
	struct group *newest;
	uint64_t address;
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
		*place = (struct place){ .next = pool->all,
					 .end = &place->first,
					 .address = address };
		pool->all = place;
	}
	place->is_switch |= surely;
	if (!group->chain) {
		*group = (struct group){ .older = place->newest,
					 .chain = stack->chain,
					 .owner = owner };
		place->newest = group;
	}
	if (!group->is_listed) {
		group->is_listed = true;
		group->next = NULL;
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
	for (; called_link(link)->outer && !table_get(&pool->listed, (uintptr_t)link);
	     link = called_link(link)->outer) {
		struct returning *frame =
			find_or_add(pool, &pool->by_return, called_link(link)->frame.return_address,
				    sizeof(*frame));
		const struct link *a, *b = called_link(link);

		if (!frame || !table_put(&pool->listed, (uintptr_t)link, pool)) {
			pool->no_memory = true;
			return;
		}
		if (!frame->link)
			*frame = (struct returning){ link, true };
		a = called_link(frame->link);
		frame->is_only &= !chains_part(&a, &b);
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
static bool is_likelier(const struct match *match, const struct match *other,
			const struct route *route, bool goes_home)
{
	const struct waiter *a = *match->waiter, *b = *other->waiter;

	if (match->fit.used != other->fit.used && match->fit.rank == FIT_AMENDED)
		return match->fit.used > other->fit.used;
	if (goes_home && !a->fiber != !b->fiber)
		return !a->fiber;
	if ((a->route == route) != (b->route == route))
		return a->route == route;
	return a->serial < b->serial;
}

static struct suspended take_waiter(struct pool *pool, struct group *group, struct waiter **at)
{
	struct waiter *waiter = *at;

	*at = waiter->next;
	if (!waiter->next)
		group->end = at;
	waiter->next = pool->spare;
	pool->spare = waiter;
	return (struct suspended){ group->chain, waiter->fiber, group->doubt, waiter->revealed };
}

bool pool_take(struct pool *pool, const struct route *route, bool goes_home,
	       struct suspended *stack)
{
	struct match *chosen = pool->matches, *end = chosen + pool->match_count;
	bool unseen = pool->is_partial || pool->compared == SEARCH_MAX;

	for (struct match *match = chosen + 1; match < end; match++) {
		if (is_likelier(match, chosen, route, goes_home))
			chosen = match;
	}
	for (struct match *match = pool->matches; match < end; match++) {
		if (match != chosen)
			confuse(pool, chosen, match);
	}
	*stack = take_waiter(pool, chosen->group, chosen->waiter);
	if (unseen)
		stack->doubt = MAX(stack->doubt, chosen->fit.last->depth - 1);
	return pool->match_count > 1 || chosen->group->first ||
	       (unseen && chosen->fit.last->outer) || chosen->fit.rank == FIT_AMENDED;
}

bool pool_recall(struct pool *pool, uint64_t address, const struct evidence *evidence,
		 struct suspended *stack)
{
	const struct place *place = table_get(&pool->places, address);
	const struct link *first = NULL;
	size_t left = SEARCH_MAX;

	for (struct group *group = place ? place->newest : NULL; group && left--;
	     group = group->older) {
		struct fit fit = fit_chain(group->chain, 0, evidence);
		const struct link *link = first;

		if (fit.rank != FIT_EXACT || group->owner)
			continue;
		if (!first) {
			first = fit.last;
			*stack = (struct suspended){ group->chain, FIBER_UNNUMBERED, 0, 0 };
		} else if (chains_part(&link, &fit.last)) {
			stack->doubt = MAX(stack->doubt, MAX(link->depth - 1, 1));
		}
	}
	return first;
}

static bool was_guessed_on(const struct group *group, const struct link *base)
{
	const struct link *link = group->chain;

	if (!group->first || group->doubt + 1 < called_link(base)->depth)
		return false;
	while (link->depth > base->depth)
		link = link->outer;
	return link->frame.function == base->frame.function && !chains_part(&link, &base);
}

void pool_trade(struct pool *pool, struct chains *chains, const struct route *route,
		struct suspended *stack, const struct link *wrong, const struct link *right)
{
	size_t left = SEARCH_MAX;

	for (struct place *place = pool->all; place; place = place->next) {
		for (struct group *group = place->first; group && left;
		     group = group->next, left--) {
			struct suspended other = *stack;
			uint64_t time;

			if ((group->owner && group->owner != route) ||
			    !was_guessed_on(group, right))
				continue;
			other.chain = chains_graft(chains, group->chain, right->depth, wrong);
			other.doubt = wrong->depth - 1;
			if (!other.chain)
				return;
			time = group->first->time;
			stack->fiber = group->first->fiber;
			stack->revealed = take_waiter(pool, group, &group->first).revealed;
			pool_add(pool, &other, place->address, false, route, time);
			return;
		}
	}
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
