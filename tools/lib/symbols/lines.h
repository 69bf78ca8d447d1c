/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Source lines, from DWARF. */
#ifndef DSTRACE_SYMBOLS_LINES_H
#define DSTRACE_SYMBOLS_LINES_H

#include <elfutils/libdw.h>
#include <stdint.h>

#include "base/array.h"
#include "debug/debug_info.h"

struct unit_range {
	uint64_t start;
	uint64_t end;
	Dwarf_Die unit;
	Dwarf_Die function; /* in which an address was last found; or all zeros */
};

/* It starts as all zeros. */
struct lines {
	struct debug_info *debug;
	ARRAY(struct unit_range) ranges;
};

/* False if there is no memory. @debug must outlive @lines. Without DWARF there are no ranges. */
bool lines_open(struct lines *lines, struct debug_info *debug);

/* As dwarf_getsrclines(), but it tells of damage. False if @unit has no rows. */
bool lines_of_unit(const struct lines *lines, Dwarf_Die *unit, Dwarf_Lines **rows, size_t *count);

/* Passes on what a walk over entries, such as dwarf_child(), has returned, and tells of damage. */
int lines_check(const struct lines *lines, int result);

/* The source file, or NULL. */
const char *lines_find(const struct lines *lines, uint64_t address, unsigned int *line);

/* The same for one of the statements that begin exactly at @address. NULL past the last. */
const char *lines_statement(const struct lines *lines, uint64_t address, size_t index,
			    unsigned int *line);

/* False for code that has no DWARF, or that the linker dropped. */
bool lines_have(const struct lines *lines, uint64_t address);

/* Where the file at @address was compiled, or NULL. */
const char *lines_directory(const struct lines *lines, uint64_t address);

/* Leaves it empty. */
void lines_close(struct lines *lines);

#endif
