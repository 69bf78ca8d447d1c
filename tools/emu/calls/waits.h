/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that wait with a signal mask of their own, or for a signal. */
#ifndef DSTRACE_EMU_CALLS_WAITS_H
#define DSTRACE_EMU_CALLS_WAITS_H

#include "calls/call.h"

call_handler call_rt_sigsuspend, call_old_sigsuspend, call_ppoll, call_epoll_pwait;
/* Also io_pgetevents. */
call_handler call_pselect;
call_handler call_io_uring_enter;
call_handler call_sigtimedwait;
/* For read(), which takes a poke if its descriptor is a signalfd for that signal. */
call_handler read_without_poke;

#endif
