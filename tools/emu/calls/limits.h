/* SPDX-License-Identifier: GPL-2.0 */
/* The program's own view of RLIMIT_AS and RLIMIT_DATA; see cache/footprint.h. */
#ifndef DSTRACE_EMU_CALLS_LIMITS_H
#define DSTRACE_EMU_CALLS_LIMITS_H

#include "calls/call.h"

long call_prlimit(struct call *call);
long call_setrlimit(struct call *call);
long call_getrlimit(struct call *call);
/* The first of i386, which knows no more than 2 GiB. */
long call_old_getrlimit(struct call *call);

long call_brk(struct call *call);

#endif
