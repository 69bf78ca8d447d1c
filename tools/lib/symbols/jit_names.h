/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding the names that a process gave to the code that it generated. */
#ifndef DSTRACE_SYMBOLS_JIT_NAMES_H
#define DSTRACE_SYMBOLS_JIT_NAMES_H

#include <stdio.h>

#include "symbols/functions.h"

/* Sorts too. No names are no error. Other errors are warnings, and leave what was read. */
int functions_add_jit(struct functions *functions, const struct machine *machine, pid_t pid,
		      struct dstrace_error *error);

/* Whether the recording itself has the map of @pid. */
bool jit_is_saved(const struct machine *machine, pid_t pid);

/* Writes the lines of the map, wherever it is. Fails as functions_add_jit() does. */
int jit_write_map(FILE *out, const struct machine *machine, pid_t pid, struct dstrace_error *error);

#endif
