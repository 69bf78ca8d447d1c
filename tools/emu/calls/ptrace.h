/* SPDX-License-Identifier: GPL-2.0 */
/* A debugger must find the program's own registers and code, so a process leaves before it gets
 * one. */
#ifndef DSTRACE_EMU_CALLS_PTRACE_H
#define DSTRACE_EMU_CALLS_PTRACE_H

#include "calls/call.h"

long call_ptrace(struct call *call);

#endif
