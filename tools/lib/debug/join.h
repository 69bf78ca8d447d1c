/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Makes one plain unit of a split unit and its skeleton, which is the part in the program. */
#ifndef DSTRACE_DEBUG_JOIN_H
#define DSTRACE_DEBUG_JOIN_H

#include "debug/split_unit.h"
#include "debug/view.h"

/* It starts as all zeros. It has no line table: the numbers of its files are the skeleton's. */
struct joined_unit {
	Dwarf_Die root;
	struct view view;
	uint8_t *units;
	char *abbreviations;
};

/* False if the unit is damaged, or there is no memory. It must be closed in either case. */
bool joined_unit_open(struct joined_unit *joined, const struct split_unit *split,
		      Dwarf_Die *skeleton);
void joined_unit_close(struct joined_unit *joined);

#endif
