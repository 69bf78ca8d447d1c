/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that set or use actions, masks and signal stacks. */
#ifndef DSTRACE_EMU_CALLS_SIGNAL_CALLS_H
#define DSTRACE_EMU_CALLS_SIGNAL_CALLS_H

#include "calls/call.h"

call_handler call_rt_sigaction, call_old_sigaction, call_old_signal;
call_handler call_rt_sigprocmask, call_old_sigprocmask;
call_handler call_sigaltstack;
call_handler call_rt_sigreturn, call_old_sigreturn;

#endif
