/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Sorting the events of a journal into what PT tells of them: TNT bits, and targets for TIPs. */
#ifndef DSTRACE_PT_PT_GATHER_H
#define DSTRACE_PT_PT_GATHER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GATHER_MOST_EVENTS 2048

struct journal_walk {
	uint64_t ip; /* of the last event */
	uint64_t branches;

	/* The decoder's stack ends with the calls above @floor. To forget them is always safe. */
	int64_t top;
	int64_t floor;
	uint64_t returns[256]; /* a ring; only the low 48 bits count */
};

struct gathered {
	uint32_t bit_count;
	uint32_t target_count;
	bool ends_with_return; /* which needs a TIP after all this */

	uint64_t bits[GATHER_MOST_EVENTS * 8 / 64 + 2]; /* the oldest is the lowest */
	uint64_t targets[GATHER_MOST_EVENTS];		/* the events of indirect branches */
	uint32_t positions[GATHER_MOST_EVENTS];		/* how many bits come before each */
};

static inline void walk_forget_calls(struct journal_walk *walk)
{
	walk->floor = walk->top;
}

/* Up to a note, @end, or a return that the stack does not foretell. Returns the next event. */
const uint64_t *gather(struct journal_walk *walk, struct gathered *gathered, const uint64_t *event,
		       const uint64_t *end);

#endif
