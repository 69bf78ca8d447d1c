/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Naming addresses. This is what the rest of the library sees beyond <dstrace/symbols.h>. */
#ifndef DSTRACE_SYMBOLS_SYMBOLS_H
#define DSTRACE_SYMBOLS_SYMBOLS_H

#include "symbols/image.h"

/* Every struct dstrace_location that the library returns is the first member of one of these. */
struct symbol_place {
	struct dstrace_location location;
	const struct image *image; /* NULL unless its file could be read */
	uint64_t address;	   /* in @image */
	bool inlined_known;
	const struct dstrace_inlined *inlined;
	const struct dstrace_source *source; /* once it was asked for */
};

static inline struct symbol_place *place_of(const struct dstrace_location *location)
{
	return (struct symbol_place *)location;
}

const struct dstrace_trace *symbols_trace(const struct dstrace_symbols *symbols);

#endif
