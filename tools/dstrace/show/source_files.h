/* SPDX-License-Identifier: GPL-2.0 */
/* The text of source lines. A tree of files starts as NULL. */
#ifndef SOURCE_FILES_H
#define SOURCE_FILES_H

#include <dstrace/symbols.h>

/* The line of @location, without its indentation; or NULL. An unreadable file is named once. */
const char *source_files_line(void **files, const struct dstrace_location *location);

void source_files_free(void *files);

#endif
