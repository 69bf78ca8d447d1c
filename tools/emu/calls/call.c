// SPDX-License-Identifier: GPL-2.0
#include "calls/call.h"
#include "base/switch.h"

_Static_assert(CALL_ABORTED == ABORTED, "see switch.h");

long call_kernel(const struct call *call)
{
	return (call->compat ? call_32 : call_64)(&call->thread->holding, call->number, call->args);
}
