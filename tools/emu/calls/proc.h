/* SPDX-License-Identifier: GPL-2.0 */
/* The calls through which a program looks at itself in /proc, or changes itself there. */
#ifndef DSTRACE_EMU_CALLS_PROC_H
#define DSTRACE_EMU_CALLS_PROC_H

#include "calls/call.h"

long call_readlink(struct call *call);
long call_readlinkat(struct call *call);

/* For any call that starts with a path and follows links, such as stat() and access(). */
long call_with_path(struct call *call);
/* Likewise with a folder before the path; and flags, in the third or the fourth place. */
long call_statx(struct call *call);
long call_fstatat(struct call *call);
long call_faccessat(struct call *call);

long call_open(struct call *call);
long call_creat(struct call *call);
long call_openat(struct call *call);
long call_openat2(struct call *call);

/* For write() and all its like. */
long call_write(struct call *call);

#endif
