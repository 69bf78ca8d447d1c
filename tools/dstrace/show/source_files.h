/* SPDX-License-Identifier: GPL-2.0 */
/* The text of source lines. A tree of files starts as NULL. */
#ifndef SOURCE_FILES_H
#define SOURCE_FILES_H

#include <dstrace/files.h>

/*
 * The line of @location without its indentation, which says so if it may not be what was compiled;
 * or NULL. It lasts until the next call.
 */
const char *source_files_line(void **files, struct dstrace_symbols *symbols,
			      const struct dstrace_location *location);

/* The same for the line of @call, one of the inlined calls of @location. */
const char *source_files_call(void **files, struct dstrace_symbols *symbols,
			      const struct dstrace_location *location,
			      const struct dstrace_inlined *call);

void source_files_free(void *files);

#endif
