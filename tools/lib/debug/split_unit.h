/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The part of a unit that split DWARF keeps out of the program: in a .dwo file, or in a .dwp. */
#ifndef DSTRACE_DEBUG_SPLIT_UNIT_H
#define DSTRACE_DEBUG_SPLIT_UNIT_H

#include <elfutils/libdw.h>

#include "debug/sections.h"

struct split_unit {
	struct reader units; /* this one, and any others that were compiled with it */
	struct reader abbreviations;
	struct reader strings;
	struct reader string_offsets;
	struct reader range_lists;

	/* These count from the start of @units. */
	Dwarf_Off start;
	Dwarf_Off end;
	Dwarf_Off root; /* its own entry */
	Dwarf_Off id;

	Dwarf_Off table; /* in @abbreviations */
	Dwarf_Half version;
	uint8_t address_size;
	uint8_t offset_size;
};

/* The sections of @elf are unpacked. Returns 0, -ENOENT if no unit has @id, or -EBADMSG. */
int split_unit_find(struct split_unit *unit, Elf *elf, uint64_t id);

#endif
