/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The names of C++ and Rust, as their programmers wrote them. */
#ifndef DSTRACE_SYMBOLS_DEMANGLE_H
#define DSTRACE_SYMBOLS_DEMANGLE_H

#include <stdbool.h>

#include "base/arena.h"

/*
 * Without @parameters, the suffix of a clone goes too. Returns @symbol itself if nothing changes,
 * and NULL if there is no memory.
 */
const char *demangle(struct arena *arena, const char *symbol, bool parameters);

#endif
