// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "diff/reorder.h"

#define MOST_LINES 48
#define MOST_STEPS 1024

/* That the lines which only one thread ran are a change of course. */
enum evidence {
	NO_EVIDENCE,
	WEAK_EVIDENCE, /* they have no instructions, and a compiler forgets those on some paths */
	EVIDENCE,
};

/* The next lines of a thread. */
struct outlook {
	struct {
		uint64_t id;
		uint64_t address;
		size_t index; /* among all steps */
		bool exact;
		bool must_match;
		bool bare;
	} lines[MOST_LINES];
	size_t count;
	bool ends; /* after them */
};

static void look_ahead(struct steps *steps, struct outlook *outlook)
{
	for (size_t i = 0; i < MOST_STEPS && outlook->count < MOST_LINES && !outlook->ends; i++) {
		const struct diff_step *step = steps_peek(steps, i);

		outlook->ends = !step;
		if (step && step->kind == STEP_LINE)
			outlook->lines[outlook->count++] =
				(typeof(*outlook->lines)){ step->id,
							   step->address,
							   i,
							   step->exact,
							   step->in_both && !step->phantom,
							   step->statement &&
								   step->statement->bare };
	}
}

static bool agree_after(const struct outlook outlooks[2], const size_t skip[2])
{
	const struct outlook *a = &outlooks[0], *b = &outlooks[1];

	for (size_t i = 0; i < NEARBY; i++) {
		size_t x = skip[0] + i, y = skip[1] + i;

		if (x >= a->count || y >= b->count)
			return x == a->count && y == b->count && a->ends && b->ends;
		if (a->lines[x].id != b->lines[y].id)
			return false;
	}
	return true;
}

static bool is_nearby(uint64_t id, const struct outlook *outlook, size_t skip,
		      const struct agreement *before)
{
	for (size_t i = 0; i < NEARBY; i++) {
		if (before->ids[i] == id)
			return true;
	}
	for (size_t i = 0; i < skip + NEARBY && i < outlook->count; i++) {
		if (outlook->lines[i].id == id)
			return true;
	}
	return false;
}

static enum evidence weigh(const struct outlook outlooks[2], const size_t skip[2], int side,
			   const struct agreement *before)
{
	const struct outlook *own = &outlooks[side];
	enum evidence evidence = NO_EVIDENCE;

	for (size_t i = 0; i < skip[side]; i++) {
		/* To come back to an address is to go round a loop once more. */
		if (own->lines[i].exact || (own->lines[i].address == before->addresses[side] &&
					    own->lines[i].id == before->ids[0]))
			return EVIDENCE;
		if (!own->lines[i].must_match ||
		    is_nearby(own->lines[i].id, &outlooks[!side], skip[!side], before))
			continue;
		if (!own->lines[i].bare)
			return EVIDENCE;
		evidence = WEAK_EVIDENCE;
	}
	return evidence;
}

bool pass_reordering(struct steps steps[2], const struct agreement *before)
{
	struct outlook outlooks[2] = { 0 };

	look_ahead(&steps[0], &outlooks[0]);
	look_ahead(&steps[1], &outlooks[1]);
	for (size_t total = 1; total <= outlooks[0].count + outlooks[1].count; total++) {
		for (size_t first = 0; first <= total; first++) {
			const size_t skip[2] = { first, total - first };

			if (!agree_after(outlooks, skip))
				continue;
			if (weigh(outlooks, skip, 0, before) + weigh(outlooks, skip, 1, before) >=
			    EVIDENCE)
				return false;
			for (int i = 0; i < 2; i++)
				steps[i].head +=
					skip[i] ? outlooks[i].lines[skip[i] - 1].index + 1 : 0;
			return true;
		}
	}
	return false;
}
