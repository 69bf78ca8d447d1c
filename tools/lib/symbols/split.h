/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Split functions. A compiler or BOLT moves code that seldom runs out of a function, into parts
 * with symbols of their own: NAME.cold, NAME.__part.3 and the like.
 */
#ifndef DSTRACE_SYMBOLS_SPLIT_H
#define DSTRACE_SYMBOLS_SPLIT_H

#include "symbols/functions.h"

bool is_part_name(const char *symbol);

/* BOLT leaves the old code of a function as NAME.org.0, and old pointers still lead there. */
bool is_old_copy(const char *symbol);

/* The length of @symbol without the suffixes of clones and of LTO, such as .isra.0 or .llvm.123. */
size_t clone_stem_length(const char *symbol);

/*
 * Tells each part which function it belongs to. This comes before functions_sort(), which drops
 * aliases. @elf has the code, or is NULL. False if there is no memory.
 */
bool functions_join_parts(struct functions *functions, Elf *elf);

/* The function that @part belongs to; @part itself if it is whole, or if that is not known. */
const struct function *functions_whole(const struct functions *functions,
				       const struct function *part);

#endif
