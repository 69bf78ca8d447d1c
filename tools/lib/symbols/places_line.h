/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* From a source line to the addresses where execution enters it. */
#ifndef DSTRACE_SYMBOLS_PLACES_LINE_H
#define DSTRACE_SYMBOLS_PLACES_LINE_H

#include "symbols/places.h"

struct line_query {
	const char *file; /* the end of its path */
	unsigned int line;
	/* Out: the nearest lines of that file that have code, or 0. Each search improves them. */
	unsigned int before;
	unsigned int after;
};

/* False if there is no memory. */
bool places_of_line(const struct lines *lines, struct line_query *query, address_list *found);

#endif
