/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The MD5 of a source file, which clang puts in a line table of DWARF 5. libdw passes over it. */
#ifndef DSTRACE_SYMBOLS_SOURCE_MD5_H
#define DSTRACE_SYMBOLS_SOURCE_MD5_H

#include "symbols/lines.h"

#define SOURCE_MD5_SIZE 16

/* That of a file of the unit at @address, by libdw's own @name; or NULL. It lasts as @lines does.
 */
const uint8_t *source_md5(const struct lines *lines, uint64_t address, const char *name);

#endif
