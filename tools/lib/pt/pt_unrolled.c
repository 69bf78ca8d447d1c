// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>

#include "pt/pt_unrolled.h"

/* Few runs have more branches. To copy too many is quicker than to branch on how many there are. */
#define COPIED_AT_ONCE 4

_Static_assert(RUN_BRANCHES % COPIED_AT_ONCE == 0, "a copy stays within the room for a run");

void unrolled_forget(struct unrolled *unrolled)
{
	memset(unrolled->places, 0, unrolled->numbers * sizeof(*unrolled->places));
	unrolled->used = unrolled->numbers = 0;
}

static void add_run(struct unrolled *unrolled, const struct runs *runs, uint32_t number)
{
	size_t count;

	if (unrolled->used > UNROLLED_BRANCHES - RUN_BRANCHES)
		unrolled_forget(unrolled);
	count = runs_expand(runs, number, unrolled->branches + unrolled->used);
	unrolled->places[number] = (typeof(*unrolled->places)){ true, count, unrolled->used };
	unrolled->used += count;
	unrolled->numbers = MAX(unrolled->numbers, number + 1);
}

size_t unroll(struct unrolled *unrolled, const struct runs *runs, const uint32_t *numbers,
	      size_t count, struct pt_batch *batch)
{
	const struct dstrace_branch *last = batch->branches + PT_BATCH_BRANCHES - RUN_BRANCHES;
	struct dstrace_branch *to = batch->branches + batch->count;
	size_t done;

	for (done = 0; done < count && to <= last; done++) {
		typeof(*unrolled->places) place;
		size_t copied = 0;

		if (!unrolled->places[numbers[done]].known)
			add_run(unrolled, runs, numbers[done]);
		place = unrolled->places[numbers[done]];
		do {
			memcpy(to + copied, unrolled->branches + place.first + copied,
			       COPIED_AT_ONCE * sizeof(*to));
			copied += COPIED_AT_ONCE;
		} while (copied < place.count);
		to += place.count;
	}
	batch->count = to - batch->branches;
	return done;
}
