/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the separate debug file of a program or library. */
#ifndef DSTRACE_SYMBOLS_DEBUG_FILE_H
#define DSTRACE_SYMBOLS_DEBUG_FILE_H

#include <libelf.h>

/* The separate debug file of @elf, which is at @path, from where GDB looks for it; or NULL. */
Elf *debug_file_open(Elf *elf, const char *path);

#endif
