/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A leap is a return or an indirect jump after code that loads the stack pointer. A trace has no
 * registers, so only that code tells a switch of stacks from a return to the same address.
 */
#ifndef DSTRACE_CALLS_LEAPS_H
#define DSTRACE_CALLS_LEAPS_H

#include "calls/frame.h"

#define PLAIN_BRANCHES 2048

enum leap_kind {
	LEAP_NONE,
	LEAP_AWAY, /* it does not save the old stack pointer: longjmp, setcontext, a raise */
	LEAP_SWAP, /* it does */
	LEAP_COPY, /* it moves the pointer by a distance, to where another stack is copied back */
};

struct leap {
	enum leap_kind kind;
	uint32_t distance; /* back from the branch to the load */
	uint32_t examined; /* bytes before the branch */
};

/* It starts as all zeros. */
struct leaps {
	struct table by_location;
	struct table handlers; /* by location, the size of the code that each protects */
	const struct dstrace_location *plain[PLAIN_BRANCHES]; /* some that are no leaps */
};

/* A quick test, which passes most branches. */
static inline bool leaps_rule_out(const struct leaps *leaps, const struct end *branch)
{
	return leaps->plain[branch->address % PLAIN_BRANCHES] == branch->site.location;
}

/* The thread entered the function at @entry, and last landed at @landing. */
struct leap leaps_examine(struct leaps *leaps, struct sites *sites,
			  const struct dstrace_space *space, const struct end *branch,
			  uint64_t entry, uint64_t landing);

/*
 * OCaml pushes the address of a handler, and puts the code that it protects between there and the
 * handler. The size of that code, or 0 if @handler is something else.
 */
uint32_t leaps_protected_size(struct leaps *leaps, struct sites *sites,
			      const struct dstrace_space *space, const struct end *handler);

/* Whether @at can be a return address. */
bool follows_call(struct sites *sites, const struct dstrace_space *space, const struct end *at);

void leaps_close(struct leaps *leaps);

#endif
