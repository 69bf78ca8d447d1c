/* SPDX-License-Identifier: GPL-2.0 */
/* --stack: the call stack at the end of a thread's trace. */
#ifndef BACKTRACE_H
#define BACKTRACE_H

#include "show_state.h"

/* @ip is where the thread ended, or 0 if that is unknown. */
void backtrace_print(struct show *show, const struct dstrace_thread *thread, uint64_t ip);

#endif
