/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hiding the translator in /proc/PID/maps, status and their like. The program keeps the real
 * descriptor, so what it reads is live. We read on for it, drop or mend lines, and queue them until
 * it asks. A copy of the descriptor reads the kernel's own text.
 */
#ifndef DSTRACE_EMU_CALLS_PROC_LISTING_H
#define DSTRACE_EMU_CALLS_PROC_LISTING_H

#include "calls/call.h"
#include "calls/proc_figures.h"

/* The program has just opened such a file of thread @id. With no @figures, it lists mappings. */
void listing_opened(int fd, bool own, enum figures figures, pid_t id);

long call_read(struct call *call);
long call_readv(struct call *call);
long call_pread(struct call *call);
long call_lseek(struct call *call);
/* That of i386 with 64-bit offsets. */
long call_llseek(struct call *call);

#endif
