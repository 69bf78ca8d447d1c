/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Whether a turn can have run on a suspended stack: its returns must lead through those frames. */
#ifndef DSTRACE_CALLS_FIT_H
#define DSTRACE_CALLS_FIT_H

#include "calls/chains.h"

/* The landings of a turn, the first one first. */
struct evidence {
	const struct landing *const *at;
	uint32_t count;
	bool leaps;  /* the first is that of a leap */
	bool widely; /* which may come to any place in the function of a frame */
};

enum fit_rank {
	FIT_NONE,
	FIT_AMENDED, /* only if frames that were in doubt are others */
	FIT_BEYOND,  /* it goes on to callers that the chain lacks */
	FIT_EXACT,
};

struct fit {
	enum fit_rank rank;
	uint32_t used;		 /* landings that lie in the chain */
	const struct link *last; /* the frame of the last of those, or the innermost */
	uint32_t first_depth;	 /* of the frame of the first; 0 if that is beyond */
};

/* The outer @doubt frames of @chain may be wrong. */
struct fit fit_chain(const struct link *chain, uint32_t doubt, const struct evidence *evidence);

/* Where @chain can be resumed, among the @targets that leaps have; or 0. */
uint64_t chain_resumes_at(const struct link *chain, const struct table *targets);

/*
 * Whether the callers of @a and @b, which are in the same function, differ. If so, it goes out to
 * the first frames that were called from different places.
 */
bool chains_part(const struct link **a, const struct link **b);

#endif
