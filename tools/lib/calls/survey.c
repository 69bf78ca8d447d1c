// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "calls/survey.h"
#include "calls/leaps.h"

struct route *survey_route(struct survey *survey, uint64_t key, const struct dstrace_thread *thread)
{
	struct route *route = table_get(&survey->by_thread, key);

	if (route)
		return route;
	route = arena_alloc(&survey->chains.arena, sizeof(*route));
	if (!route || !array_add(&survey->routes, route) ||
	    !table_put(&survey->by_thread, key, route))
		return NULL;
	route->thread = thread;
	return route;
}

void route_set_time(struct route *route, uint64_t time)
{
	if (time <= route->time)
		return;
	for (; route->timed < route->turns.count; route->timed++)
		route->turns.at[route->timed].latest = time;
	route->time = time;
}

/* NULL once there is no room for more. Half of the links are left for the solver. */
static struct turn *last_turn(const struct survey *survey, struct route *route)
{
	const struct chains *chains = &survey->chains;

	route->is_cut |= survey->turns == TURNS_MAX || chains->full ||
			 chains->links.count + chains->landings.count > CHAINS_MAX / 2;
	return route->is_cut || !route->turns.count ? NULL
						    : &route->turns.at[route->turns.count - 1];
}

void route_end_turn(struct survey *survey, struct route *route, const struct frame *frames,
		    size_t count, uint64_t left_at)
{
	struct turn *turn = last_turn(survey, route);

	for (size_t i = 0; turn && i < count; i++)
		turn->chain = chains_link(&survey->chains,
					  (struct link){ .outer = turn->chain,
							 .left_at = i + 1 == count ? left_at : 0,
							 .frame = frames[i] });
}

void route_begin_turn(struct survey *survey, struct route *route, struct turn turn)
{
	last_turn(survey, route);
	if (route->is_cut)
		return;
	turn.earliest = route->time;
	turn.latest = UINT64_MAX;
	survey->no_memory |= !array_add(&route->turns, turn);
	survey->turns++;
}

void route_land(struct survey *survey, struct route *route, struct sites *sites,
		const struct dstrace_space *space, const struct end *at, bool unwound)
{
	struct turn *turn = last_turn(survey, route);
	struct landing landing = { .unwound = unwound, .end = *at };
	const struct landing *kept;

	if (!turn || (turn->landings && turn->landings->count == DSTRACE_CALLS_MAX_DEPTH / 2))
		return;
	landing.earlier = turn->landings;
	kept = chains_find_landing(&survey->chains, &landing);
	if (!kept) {
		landing.call = sites_find(sites, space, at->address - 1).location;
		landing.follows_call = follows_call(sites, space, at);
		kept = chains_landing(&survey->chains, landing);
	}
	turn->landings = kept ?: turn->landings;
	/* A function that runs on top of a resumed stack returns to where that was suspended. */
	if (kept && turn->kind > TURN_SCHEDULER &&
	    (kept->count == 1 ||
	     (kept->count == 2 && turn->kind == TURN_SWAP && !kept->earlier->follows_call)))
		survey->no_memory |= !table_put(&survey->targets, at->address, survey);
}

size_t route_find(const struct route *route, uint64_t branches)
{
	size_t low = 0, high = route->solved;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (route->turns.at[middle].branches <= branches)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void survey_close(struct survey *survey)
{
	if (!survey)
		return;
	for (size_t i = 0; i < survey->routes.count; i++)
		free(survey->routes.at[i]->turns.at);
	free(survey->routes.at);
	free(survey->fibers.at);
	free(survey->by_thread.slots);
	free(survey->targets.slots);
	chains_free(&survey->chains);
	free(survey);
}
