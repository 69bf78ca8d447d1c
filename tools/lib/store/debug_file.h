/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Separate debug files, found by build id or by .gnu_debuglink. */
#ifndef DSTRACE_STORE_DEBUG_FILE_H
#define DSTRACE_STORE_DEBUG_FILE_H

#include "store/part.h"

/* Whether @candidate holds the debug information of @elf. */
bool debug_file_fits(Elf *elf, const struct part *candidate);

/* Opens the debug file, under @root or ours, of @elf, which is at @path. False if there is none. */
bool debug_file_find(Elf *elf, int root, const char *path, struct part *debug);

/* The section that has this @name, or its old compressed form ".z..."; or NULL. */
Elf_Scn *debug_section(Elf *elf, const char *name);

#endif
