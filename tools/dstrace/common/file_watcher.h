/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the user of downloads from debuginfod, and of debug information that cannot be read. */
#ifndef FILE_WATCHER_H
#define FILE_WATCHER_H

#include <dstrace/files.h>

extern const struct dstrace_file_watcher file_watcher;

#endif
