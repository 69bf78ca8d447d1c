/* SPDX-License-Identifier: GPL-2.0 */
/* Follows the instructions between the branches of a tail, and makes steps of those in scope. */
#ifndef WALK_H
#define WALK_H

#include "steps.h"
#include "tail.h"

struct walk {
	const struct tail *tail;
	struct places *places;
	struct steps *steps;
	size_t end;  /* the entries from here on are not followed */
	uint64_t ip; /* where the thread got to after those before, or 0 if that is unknown */
	int signal;  /* that it took there, or 0 */

	/* Results. */
	size_t last_call; /* the entry of the last call from a step, if that is unfinished; or
			     SIZE_MAX */
	bool is_inside;	  /* a call that has steps has not returned */
};

/* Replaces the steps with those of the entries from @first on. */
void walk_from(struct walk *walk, size_t first);

#endif
