/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* From the name of a function to the addresses where execution enters it. */
#ifndef DSTRACE_SYMBOLS_PLACES_H
#define DSTRACE_SYMBOLS_PLACES_H

#include "symbols/lines.h"

/* As the file has them. A search adds only those that are not in it yet. */
typedef ARRAY(uint64_t) address_list;

/* All return false if there is no memory. */
bool places_add(address_list *found, uint64_t address);

/*
 * @name is a symbol, or a name of C++ or Rust with or without its parameters. Sets @is_indirect if
 * the function is chosen at run time.
 */
bool places_of_symbols(Elf *elf, const char *name, address_list *found, bool *is_indirect);
bool places_of_inlined(const struct lines *lines, const char *name, address_list *found);

#endif
