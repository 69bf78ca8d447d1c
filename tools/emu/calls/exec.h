/* SPDX-License-Identifier: GPL-2.0 */
/* The first half of an exec, which becomes one of the image; load/ has the second. */
#ifndef DSTRACE_EMU_CALLS_EXEC_H
#define DSTRACE_EMU_CALLS_EXEC_H

#include "calls/call.h"

long call_execve(struct call *call);
long call_execveat(struct call *call);

#endif
