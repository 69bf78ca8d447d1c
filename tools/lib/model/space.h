/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Address spaces. A space never changes: a new mapping makes a new space that
 * shares most of the old one. So a fork costs nothing, and the past of every
 * process stays at hand for a reader that starts anywhere in the trace.
 */
#ifndef DSTRACE_MODEL_SPACE_H
#define DSTRACE_MODEL_SPACE_H

#include <dstrace/trace.h>

#include "base/arena.h"

struct move;
struct object;

/* A space is a tree of boundaries, each of which holds up to the next. */
struct dstrace_space {
	uint64_t start;
	const struct object *object; /* NULL where nothing is mapped */
	uint64_t offset;	     /* of @start, in the object */
	struct dstrace_space *lower;
	struct dstrace_space *higher;
	struct move *move; /* if this may be a copy of a file's text; see moves.h */
};

/* The boundary that holds for @address, or NULL if nothing is mapped there. */
const struct dstrace_space *space_find(const struct dstrace_space *space, uint64_t address);

/* The lowest boundary above @address, or NULL. */
const struct dstrace_space *space_above(const struct dstrace_space *space, uint64_t address);

/* @space with a mapping over @start up to @end, which is greater. NULL if there is no memory. */
const struct dstrace_space *space_map(struct arena *arena, const struct dstrace_space *space,
				      uint64_t start, uint64_t end, const struct object *object,
				      uint64_t offset);

#endif
