/* SPDX-License-Identifier: GPL-2.0 */
/* The one file that an export writes. It replaces what is at its path only once it is whole. */
#ifndef EXPORT_FILE_H
#define EXPORT_FILE_H

#include <stdbool.h>

/* These return a descriptor or 0, or else -1 and set errno. */
int export_file_open(const char *path);
int export_file_close(int fd, bool keep);

#endif
