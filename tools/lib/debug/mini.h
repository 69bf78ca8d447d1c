/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* MiniDebugInfo: a stripped program's symbols that .dynsym lacks, packed in .gnu_debugdata. */
#ifndef DSTRACE_DEBUG_MINI_H
#define DSTRACE_DEBUG_MINI_H

#include <elfutils/libdwfl.h>

/* The ELF file in that section, or NULL. It lasts until dwfl_end(*@owner). */
Elf *mini_open(Elf *program, Dwfl **owner);

#endif
