// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdlib.h>

#include "base/table.h"
#include "decode/tally.h"

#define FIRST_ROOM 4096

/* The slot that has the edge, or the free one where it belongs. */
static inline struct dstrace_edge *probe(struct dstrace_edge *slots, size_t room,
					 const struct dstrace_space *space,
					 const struct dstrace_branch *branch)
{
	uint64_t key = branch->from + (branch->to << 21 | branch->to >> 43) + (uintptr_t)space +
		       branch->flags;

	for (size_t i = key * 0x9e3779b97f4a7c15 >> (__builtin_clzll(room) + 1);;
	     i = (i + 1) & (room - 1)) {
		struct dstrace_edge *edge = &slots[i];

		if ((edge->from == branch->from && edge->to == branch->to && edge->space == space &&
		     edge->flags == branch->flags) ||
		    !edge->count)
			return edge;
	}
}

static bool grow(struct tally *tally)
{
	size_t room = tally->room ? 2 * tally->room : FIRST_ROOM;
	struct dstrace_edge *slots = slots_alloc(room, sizeof(*slots));

	if (!slots)
		return false;
	for (size_t i = 0; i < tally->room; i++) {
		const struct dstrace_edge *edge = &tally->slots[i];
		struct dstrace_branch branch = { edge->from, edge->to, edge->flags };

		if (edge->count)
			*probe(slots, room, edge->space, &branch) = *edge;
	}
	free(tally->slots);
	tally->slots = slots;
	tally->room = room;
	return true;
}

bool tally_add(struct tally *tally, const struct dstrace_space *space,
	       const struct dstrace_branch *branches, size_t count, uint64_t times)
{
	struct dstrace_edge *slots;
	size_t room;

	while (2 * (tally->count + count) > tally->room) {
		if (!grow(tally))
			return false;
	}
	slots = tally->slots;
	room = tally->room;
	for (const struct dstrace_branch *branch = branches; count--; branch++) {
		struct dstrace_edge *edge = probe(slots, room, space, branch);

		if (!edge->count) {
			*edge = (struct dstrace_edge){ space, branch->from, branch->to,
						       branch->flags, 0 };
			tally->count++;
		}
		edge->count += times;
	}
	return true;
}

bool tally_merge(struct tally *tally, const struct tally *other)
{
	/* Edges in the order of their hashes would pile up in a smaller table. */
	while (tally->room < other->room) {
		if (!grow(tally))
			return false;
	}
	for (size_t i = 0; i < other->room; i++) {
		const struct dstrace_edge *edge = &other->slots[i];
		struct dstrace_branch branch = { edge->from, edge->to, edge->flags };

		if (edge->count && !tally_add(tally, edge->space, &branch, 1, edge->count))
			return false;
	}
	return true;
}

void tally_pack(struct tally *tally)
{
	size_t packed = 0;

	for (size_t i = 0; i < tally->room; i++) {
		if (tally->slots[i].count)
			tally->slots[packed++] = tally->slots[i];
	}
}
