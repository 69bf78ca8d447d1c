/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The names in one program, library or vDSO. */
#ifndef DSTRACE_SYMBOLS_IMAGE_H
#define DSTRACE_SYMBOLS_IMAGE_H

#include <dstrace/symbols.h>

#include "symbols/functions.h"
#include "symbols/lines.h"

/* It starts as all zeros, and then has no names. */
struct image {
	void *memory; /* under @elf, for a vDSO */
	Elf *elf;
	Elf *debug;
	struct functions functions;
	struct lines lines;
};

/* These fail unless they find the very code that ran. The error is fit to be a warning. */
int image_open_file(struct image *image, const struct object *object,
		    const struct timespec *recorded, struct dstrace_error *error);
int image_open_vdso(struct image *image, const struct object *object, const struct machine *machine,
		    struct dstrace_error *error);

/* Fills in what is known of @location->offset. */
void image_describe(const struct image *image, struct dstrace_location *location);

void image_close(struct image *image);

#endif
