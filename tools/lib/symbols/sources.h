/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The text of source files, and whether it is the text that was compiled. */
#ifndef DSTRACE_SYMBOLS_SOURCES_H
#define DSTRACE_SYMBOLS_SOURCES_H

#include <dstrace/files.h>

#include "symbols/image.h"

/*
 * The file @name, which has the code at @address of @image. @sources starts as all zeros. If the
 * file is new and not as it was, @warning gets a code and a message. NULL if there is no memory.
 */
const struct dstrace_source *sources_find(struct table *sources, const struct image *image,
					  uint64_t address, const char *name,
					  const struct machine *machine,
					  struct dstrace_error *warning);

void sources_free(struct table *sources);

#endif
