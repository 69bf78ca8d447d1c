/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Inlined calls, from DWARF. */
#ifndef DSTRACE_SYMBOLS_INLINED_H
#define DSTRACE_SYMBOLS_INLINED_H

#include <dstrace/symbols.h>

#include "base/arena.h"
#include "base/table.h"
#include "symbols/lines.h"

/* Sets @innermost, to NULL if nothing is inlined at @address. False if there is no memory. */
bool inlined_find(const struct lines *lines, uint64_t address, struct arena *arena,
		  const struct dstrace_inlined **innermost);

/* Moves @die, a unit, to its innermost function, inlined call or block that has @address. */
void inlined_innermost(const struct lines *lines, Dwarf_Die *die, uint64_t address);

struct inlined_entry {
	uint64_t address; /* of its first instruction */
	struct dstrace_inlined *call;
};

typedef ARRAY(struct inlined_entry) inlined_entries_t;

/*
 * The inlined calls of the unit that has @address, sorted. They are kept in @units, which starts as
 * all zeros. NULL if there is no memory.
 */
const inlined_entries_t *inlined_entries(struct table *units, const struct lines *lines,
					 uint64_t address, struct arena *arena);

void inlined_entries_free(struct table *units);

#endif
