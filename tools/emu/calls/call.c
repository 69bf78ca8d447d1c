// SPDX-License-Identifier: GPL-2.0
#include "calls/call.h"
#include "base/switch.h"

_Static_assert(CALL_ABORTED == ABORTED, "see switch.h");

long call_kernel(const struct call *call)
{
	return (call->compat ? call_32 : call_64)(&call->thread->holding, call->number, call->args);
}

long call_filters(const struct call *call, int pointer)
{
	struct call spoilt = *call;
	long result;

	if (!space.filtered)
		return 0;
	spoilt.args[pointer] = guest_word(-PAGE);
	result = call_kernel(&spoilt);
	return result == -EFAULT ? 0 : result;
}
