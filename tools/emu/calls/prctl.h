/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_CALLS_PRCTL_H
#define DSTRACE_EMU_CALLS_PRCTL_H

#include "calls/call.h"

long call_prctl(struct call *call);
long call_arch_prctl(struct call *call);

#endif
