/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Names for the stubs of a PLT. */
#ifndef DSTRACE_SYMBOLS_PLT_H
#define DSTRACE_SYMBOLS_PLT_H

#include "symbols/functions.h"

/* Adds NAME@plt for each stub. The table must be sorted, and is so again afterwards. */
bool functions_add_plt(struct functions *functions, Elf *elf);

#endif
