// SPDX-License-Identifier: GPL-2.0
/* Finds the sequence that repeats at the end of an array of keys. */
#include <string.h>

#include "repeats.h"

/* A loop of fewer rounds is easier to read unfolded. */
#define FEWEST_ROUNDS 3

struct repeat repeat_at_end(const struct repeat_key *keys, size_t count)
{
	struct repeat best = { 1, 1 };

	for (size_t length = 1; length <= LONGEST_ROUND && length < count; length++) {
		size_t start = count - length, rounds;

		while (start && !memcmp(&keys[start - 1], &keys[start - 1 + length], sizeof(*keys)))
			start--;
		rounds = (count - start) / length;
		if (rounds >= FEWEST_ROUNDS && rounds * length > best.rounds * best.length)
			best = (struct repeat){ length, rounds };
		/* A longer round could only be several of these. */
		if (best.rounds * best.length > 2 * LONGEST_ROUND)
			break;
	}
	return best;
}
