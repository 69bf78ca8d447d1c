/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Writing Go functions as units of DWARF 4. Names are offsets in the names of the table. */
#ifndef DSTRACE_GO_UNITS_H
#define DSTRACE_GO_UNITS_H

#include "base/table.h"
#include "go/body.h"
#include "go/output.h"

/* It starts as all zeros. */
struct go_units {
	/* The sections. */
	struct output info;
	struct output line;
	struct output ranges;

	/* The unit that is being written. */
	unsigned int functions;
	uint64_t start;
	uint64_t end;
	struct output entries;
	struct output paths;
	struct output program;
	struct table file_numbers; /* by the address of the path */

	ARRAY(struct go_piece) pieces; /* of the function that is being written */
};

void go_units_abbreviations(struct output *section);

/* In the order of addresses. Lack of memory shows in the sections. False if it lacks a file. */
bool go_units_add(struct go_units *units, const struct go_body *body);

/* Completes the sections. */
void go_units_flush(struct go_units *units);

void go_units_free(struct go_units *units);

#endif
