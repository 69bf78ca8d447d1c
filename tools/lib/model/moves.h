/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A program may copy its text to other memory, for the sake of huge pages, and map that at the same
 * address. Such a move looks like any new mapping, so each that takes the place of a file's code is
 * noted. It becomes that file again only once it is proven to hold the same code.
 */
#ifndef DSTRACE_MODEL_MOVES_H
#define DSTRACE_MODEL_MOVES_H

#include "model/machine.h"

/* With more pages that differ, it is other code. */
#define MOVE_MOST_HOLES 64
/* So many direct branches that fit the file are a proof. */
#define MOVE_WITNESSES 4

/* A page that differs from the file's. */
struct move_hole {
	uint64_t address;
	uint64_t since; /* a position */
};

enum move_state {
	MOVE_OPEN,
	MOVE_REFUSED,
	MOVE_PROVEN,
	MOVE_SETTLED, /* the spaces have its file */
};

struct move {
	uint64_t position;
	pid_t pid;
	enum move_state state;
	uint64_t end;
	struct dstrace_space memory; /* these two are spaces of one boundary */
	struct dstrace_space file;
	ARRAY(struct move_hole) holes;
	ARRAY(uint64_t) witnesses; /* the addresses of some direct branches that fit */
};

/* All return false if there is no memory. */

/* @mapping has turned @before into @after. This may add boundaries to that. */
bool moves_note(struct machine *machine, uint64_t position, pid_t pid,
		const struct mapping *mapping, const struct dstrace_space *before,
		const struct dstrace_space **after);

/* After a fork; or after an exec, with a @parent of -1. */
bool moves_inherit(struct machine *machine, pid_t pid, pid_t parent);

bool move_add_hole(struct move *move, uint64_t address, uint64_t since);
bool move_has_hole(const struct move *move, uint64_t address);

/* Gives the proven moves their files, in all spaces. No space may be in use. */
bool moves_settle(struct machine *machine);

void moves_free(struct machine *machine);

#endif
