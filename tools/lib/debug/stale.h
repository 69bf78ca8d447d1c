/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Telling a split unit from one that was compiled at another time, and has the same id. GCC's id
 * leaves out the sizes of the code, and clang's the line numbers too.
 */
#ifndef DSTRACE_DEBUG_STALE_H
#define DSTRACE_DEBUG_STALE_H

#include "debug/search.h"
#include "debug/split_unit.h"

struct symbol_extent {
	uint64_t start;
	uint64_t size;
};

/* It starts as all zeros but for @elf, and ends with free(extents.at). */
struct symbol_sizes {
	Elf *elf; /* that has the program's symbols */
	bool is_read;
	ARRAY(struct symbol_extent) extents;
};

/* Why @unit, in @file, may not be what was linked with @skeleton; or NULL. */
const char *why_stale(const struct debug_search *search, const struct debug_file *file,
		      const struct split_unit *unit, Dwarf_Die *skeleton,
		      struct symbol_sizes *sizes);

#endif
