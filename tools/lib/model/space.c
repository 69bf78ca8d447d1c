// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The tree is a treap, whose priorities are hashes of the addresses. */
#include "model/space.h"
#include "base/table.h"

enum side {
	BELOW,
	ABOVE
};

const struct dstrace_space *space_find(const struct dstrace_space *space, uint64_t address)
{
	const struct dstrace_space *found = NULL;

	while (space) {
		if (space->start <= address) {
			found = space;
			space = space->higher;
		} else {
			space = space->lower;
		}
	}
	return found && found->object ? found : NULL;
}

const struct dstrace_space *space_above(const struct dstrace_space *space, uint64_t address)
{
	const struct dstrace_space *found = NULL;

	for (; space; space = space->start > address ? space->lower : space->higher) {
		if (space->start > address)
			found = space;
	}
	return found;
}

/* Makes @part of the boundaries on one side of @limit. Those on the edge facing it are copies. */
static bool cut(struct arena *arena, const struct dstrace_space *space, enum side side,
		uint64_t limit, struct dstrace_space **part)
{
	while (space) {
		if (side == BELOW ? space->start < limit : space->start > limit) {
			struct dstrace_space *copy = arena_alloc(arena, sizeof(*copy));

			if (!copy)
				return false;
			*copy = *space;
			*part = copy;
			part = side == BELOW ? &copy->higher : &copy->lower;
			space = *part;
		} else {
			space = side == BELOW ? space->lower : space->higher;
		}
	}
	*part = NULL;
	return true;
}

/* Changes only the edges that face each other, which no older space shares. */
static struct dstrace_space *join(struct dstrace_space *low, struct dstrace_space *high)
{
	struct dstrace_space *root, **link = &root;

	while (low && high) {
		if (hash_number(low->start) > hash_number(high->start)) {
			*link = low;
			link = &low->higher;
			low = *link;
		} else {
			*link = high;
			link = &high->lower;
			high = *link;
		}
	}
	*link = low ? low : high;
	return root;
}

const struct dstrace_space *space_map(struct arena *arena, const struct dstrace_space *space,
				      uint64_t start, uint64_t end, const struct object *object,
				      uint64_t offset)
{
	const struct dstrace_space *rest = space_find(space, end);
	struct dstrace_space *ends = arena_alloc(arena, 2 * sizeof(*ends)), *below, *above;

	if (!ends || !cut(arena, space, BELOW, start, &below) ||
	    !cut(arena, space, ABOVE, end, &above))
		return NULL;
	ends[0] = (struct dstrace_space){ .start = start, .object = object, .offset = offset };
	ends[1].start = end;
	if (rest) {
		ends[1].object = rest->object;
		ends[1].move = rest->move;
		ends[1].offset = rest->offset + (end - rest->start);
	}
	return join(join(below, &ends[0]), join(&ends[1], above));
}
