/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Stripping leaves a Go program the tables of its own tracebacks. They are turned into a debug file
 * in memory, which serves wherever one from the compiler would.
 */
#ifndef DSTRACE_GO_GO_DEBUG_H
#define DSTRACE_GO_GO_DEBUG_H

#include "store/part.h"

/* False if @elf is sure to have no Go. It looks only at the names of sections. */
bool go_may_be_in(Elf *elf);

/*
 * Fills @debug with lines and inlined calls, and with symbols too if @elf has none. Leaves it empty
 * for a file that has no Go. Returns 0, -ENOMEM, or -EBADMSG with what was sound, if anything.
 */
int go_debug_open(Elf *elf, struct mapped_part *debug);

#endif
