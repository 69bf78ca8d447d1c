/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The two files in which a JIT compiler names its functions: /tmp/perf-PID.map, with lines of
 * "START SIZE NAME", and a jitdump, jit-PID.dump, which it maps so that tracers learn of it.
 */
#ifndef DSTRACE_STORE_JIT_MAP_H
#define DSTRACE_STORE_JIT_MAP_H

#include <stdio.h>

#include "store/part.h"

/* Of the lines of one process. The rest is left out. */
#define LARGEST_JIT_MAP (256 << 20)

/*
 * Opens the map of @pid in the folder @tmp. Anyone can put a pipe or a link there, so it must be a
 * plain file of root's, ours or @owner's; root takes anyone's if @owner is -1. Else it gives
 * -EPERM.
 */
int jit_map_open(struct part *map, int tmp, pid_t pid, uid_t owner, struct stat *status);

bool is_jitdump_path(const char *path);

/* Writes a line of a map for each function. A dump that is cut or damaged gives those before. */
void jitdump_to_map(const struct part *dump, FILE *map);

#endif
