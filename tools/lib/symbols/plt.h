/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding and naming the stubs that a linker has made. */
#ifndef DSTRACE_SYMBOLS_PLT_H
#define DSTRACE_SYMBOLS_PLT_H

#include "symbols/functions.h"

/*
 * Adds NAME@plt for each stub, in place of any symbol that it has, and sorts the table. The table
 * should not be sorted yet: an alias may be all that tells of an ifunc.
 */
bool functions_add_plt(struct functions *functions, Elf *elf);

/* Whether the unwind tables of @elf have the code from @start to @end as a function by itself. */
bool is_whole_function(Elf *elf, uint64_t start, uint64_t end);

#endif
