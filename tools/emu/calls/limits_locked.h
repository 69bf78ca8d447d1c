/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_CALLS_LIMITS_LOCKED_H
#define DSTRACE_EMU_CALLS_LIMITS_LOCKED_H

#include "calls/call.h"

/* The kernel would count our memory against RLIMIT_MEMLOCK, and fill it. So we lock the rest. */
long call_mlockall(struct call *call);

#endif
