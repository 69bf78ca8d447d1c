/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_CALLS_KILL_H
#define DSTRACE_EMU_CALLS_KILL_H

#include "calls/call.h"

/* A process that sends itself a deadly signal does not return from the call, in any thread. */
call_handler call_kill;

#endif
