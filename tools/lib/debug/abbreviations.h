/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Edits to the tables that give each entry of DWARF its attributes and their forms. */
#ifndef DSTRACE_DEBUG_ABBREVIATIONS_H
#define DSTRACE_DEBUG_ABBREVIATIONS_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdio.h>

#include "debug/sections.h"

/* What DW_AT_GNU_dwo_id becomes in a skeleton. */
#define AT_SKELETON_ID DW_AT_hi_user

/* The unit's own entry is to have its base address in the 8 bytes that had its id. */
struct root_edit {
	uint64_t code;
	uint8_t address_size;
	bool id_is_first;    /* and is no attribute, as in DWARF 5 */
	bool reaches_across; /* out: some entry may refer to another unit */
};

/* Writes the table at the start of @table with that edit. False if it is damaged. */
bool abbreviations_edit_root(FILE *out, struct reader table, struct root_edit *edit);

/* Edits those of @elf that libdw 0.188 would misread. Call it before libdw opens @elf. */
void abbreviations_mend(Elf *elf, section_buffers_t *buffers);

#endif
