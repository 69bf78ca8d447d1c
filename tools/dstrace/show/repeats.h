/* SPDX-License-Identifier: GPL-2.0 */
/* Finding loops among branches, and recursion among frames. */
#ifndef REPEATS_H
#define REPEATS_H

#include <stddef.h>
#include <stdint.h>

#define LONGEST_ROUND 32
/* Keys further than this before a repetition have no say in it. */
#define REPEAT_REACH (4 * LONGEST_ROUND)

/* What must be equal for two branches, or two frames, to count as the same. */
struct repeat_key {
	uint64_t a;
	uint64_t b;
	uint64_t c;
};

struct repeat {
	size_t length; /* of a round */
	size_t rounds; /* 1 for a single key that does not repeat */
};

/* The repetition that covers most of the end of @keys. @count is not 0. */
struct repeat repeat_at_end(const struct repeat_key *keys, size_t count);

#endif
