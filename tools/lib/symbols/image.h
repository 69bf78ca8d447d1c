/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The names in one program, library or vDSO. */
#ifndef DSTRACE_SYMBOLS_IMAGE_H
#define DSTRACE_SYMBOLS_IMAGE_H

#include <dstrace/symbols.h>

#include "model/object_file.h"
#include "symbols/functions.h"
#include "symbols/lines.h"

/* It starts as all zeros, and then has no names. */
struct image {
	const struct dstrace_symbols_options
		*options; /* if set, told of faults in the debug files */
	const struct object *object;
	struct object_file file;
	struct debug_info *debug;
	struct functions functions;
	struct lines lines;
};

/* Fails as object_file_open() does. */
int image_open(struct image *image, const struct object *object, const struct machine *machine,
	       struct dstrace_error *error);

/* The address that symbols and DWARF have for @offset in the file. False if it has none. */
bool image_address(const struct image *image, uint64_t offset, uint64_t *address);

void image_close(struct image *image);

#endif
