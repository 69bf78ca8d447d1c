/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that GDB may see: code and constants always, and data at the last moment. */
#ifndef GDB_MEMORY_H
#define GDB_MEMORY_H

#include <stdio.h>

#include "session.h"

/*
 * GDB tells frames apart by a stack address, so each gets one from its depth. No byte there is ever
 * available. The script knows these ranges too.
 */
#define FRAME_BASE_64 0xdead000080000000
#define FRAME_BASE_32 0xd0000000
#define FRAME_REACH   0x10000000
#define FRAME_SIZE    16

/* As @thread sees it. Returns how many bytes are known. */
size_t memory_serve(struct session *session, const struct thread *thread, uint64_t address,
		    void *bytes, size_t size);

/* The ranges that are available, as a <traceframe-info> document. */
void memory_describe(struct session *session, FILE *out);

#endif
