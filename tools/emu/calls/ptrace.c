// SPDX-License-Identifier: GPL-2.0
#include <sys/ptrace.h>

#include "calls/peers.h"
#include "calls/ptrace.h"
#include "signals/leave.h"

long call_ptrace(struct call *call)
{
	if (call->args[0] == PTRACE_TRACEME)
		leave(call->thread, MISS_PTRACE);
	if (call->args[0] == PTRACE_ATTACH || call->args[0] == PTRACE_SEIZE)
		peer_set_free(call->thread, call->args[1], MISS_PTRACE);
	return call_kernel(call);
}
