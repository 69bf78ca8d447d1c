/* SPDX-License-Identifier: GPL-2.0 */
/* A private folder for what GDB has to open by name. It is removed at the exit. */
#ifndef HISTORY_FOLDER_H
#define HISTORY_FOLDER_H

#include <dstrace/code.h>

/* Makes it at the first call. */
const char *folder_path(void);

/* Says that the folder cannot be written, for the cause in errno, and exits. */
void folder_failed(void) __attribute__((noreturn));

/* A new file with no name. */
int folder_scratch(void);

/* These return the path of the new file, to be freed; or NULL if @name leaves its first folder. */
char *folder_write(const char *name, const void *bytes, size_t size);
char *folder_add(const char *name, const struct dstrace_file *file);

/* Whether @path is a plain file with just these bytes. */
bool file_holds(const char *path, const void *bytes, size_t size);

#endif
