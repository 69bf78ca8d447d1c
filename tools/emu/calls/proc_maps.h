/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hiding our memory from /proc/PID/maps and its like. The program keeps the real descriptor, so the
 * list is live. We read on for it, drop our lines, and queue the rest until it asks for them.
 */
#ifndef DSTRACE_EMU_CALLS_PROC_MAPS_H
#define DSTRACE_EMU_CALLS_PROC_MAPS_H

#include "calls/call.h"

/* The program has just opened such a list, which may be that of another process. */
void listing_opened(int fd, bool own);

long call_read(struct call *call);
long call_readv(struct call *call);
long call_pread(struct call *call);

#endif
