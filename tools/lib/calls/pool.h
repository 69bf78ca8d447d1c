/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The suspended stacks of a process. Fibers that have the same frames queue in one group, so a
 * search costs as much as there are different stacks at an address, however many fibers wait.
 */
#ifndef DSTRACE_CALLS_POOL_H
#define DSTRACE_CALLS_POOL_H

#include "calls/fit.h"
#include "calls/survey.h"

/* Groups that one search compares. */
#define SEARCH_MAX 1024

/* Of a stack that gets its number if it is ever resumed. */
#define FIBER_UNNUMBERED UINT32_MAX

struct suspended {
	const struct link *chain; /* NULL for none */
	uint32_t fiber;
	uint32_t doubt;	   /* as in a turn */
	uint16_t revealed; /* likewise */
};

struct match {
	struct group *group;
	struct waiter **waiter;
	struct fit fit;
};

/* It starts as all zeros. */
struct pool {
	struct arena arena;
	struct table groups;
	struct table places;	/* by the address at which their stacks resume */
	struct place *all;	/* a list of the same */
	struct table by_return; /* frames that were in doubt, by their return address */
	struct table listed;	/* the links among those */
	struct waiter *spare;
	uint64_t waiters; /* so far */
	bool is_partial;  /* stacks may be suspended that it lacks */
	bool no_memory;

	/* The best of the last search. */
	struct match matches[SEARCH_MAX];
	size_t match_count;
	size_t compared;
};

/* @route suspended @stack at @time. It is known to be a switch if @surely. */
void pool_add(struct pool *pool, const struct suspended *stack, uint64_t address, bool surely,
	      const struct route *route, uint64_t time);

/* Whether a stack was surely suspended at @address, so that it is no handler of exceptions. */
bool pool_is_switch(const struct pool *pool, uint64_t address);

/*
 * Finds the stacks that fit @evidence and that @route can resume by @time: at @address, or anywhere
 * if that is 0. Returns how well they fit.
 */
enum fit_rank pool_search(struct pool *pool, uint64_t address, const struct evidence *evidence,
			  const struct route *route, uint64_t time);

/*
 * Takes one that the last search found: the thread's own, if that is among them and the fiber that
 * runs always @goes_home. Returns whether it could have been another.
 */
bool pool_take(struct pool *pool, const struct route *route, bool goes_home,
	       struct suspended *stack);

/* Makes a new @stack like one that has ever waited at @address. False if none fits @evidence. */
bool pool_recall(struct pool *pool, uint64_t address, const struct evidence *evidence,
		 struct suspended *stack);

/*
 * @stack was taken to have the outer frames @wrong, and has @right. So it was mistaken for the one
 * that waits with those. That gets @wrong, and the two trade their fibers.
 */
void pool_trade(struct pool *pool, struct chains *chains, const struct route *route,
		struct suspended *stack, const struct link *wrong, const struct link *right);

/* A frame that returns to @address, of a stack that was in doubt; or NULL. */
const struct link *pool_find_frame(const struct pool *pool, uint64_t address, bool *is_only);

/* Leaves it empty. */
void pool_clear(struct pool *pool);

#endif
