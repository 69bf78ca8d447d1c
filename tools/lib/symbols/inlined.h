/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Inlined calls, from DWARF. */
#ifndef DSTRACE_SYMBOLS_INLINED_H
#define DSTRACE_SYMBOLS_INLINED_H

#include <dstrace/symbols.h>

#include "base/arena.h"
#include "symbols/lines.h"

/* Sets @innermost, to NULL if nothing is inlined at @address. False if there is no memory. */
bool inlined_find(const struct lines *lines, uint64_t address, struct arena *arena,
		  const struct dstrace_inlined **innermost);

/* Moves @die, a unit, to its innermost function, inlined call or block that has @address. */
void inlined_innermost(Dwarf_Die *die, uint64_t address);

#endif
