// SPDX-License-Identifier: GPL-2.0
#include "calls/kill.h"
#include "signals/masks.h"
#include "signals/parting.h"

static bool is_own(const struct thread *thread, pid_t target)
{
	return target == thread->pid || !target || (target < -1 && -target == sys(getpgid, 0));
}

/* The kernel may have woken another thread to take the signal, and this one must not run on. */
long call_kill(struct call *call)
{
	struct thread *thread = call->thread;
	unsigned int signal = call->args[1];
	long result = call_kernel(call);

	if (result || signal - 1 >= SIGNAL_COUNT || !(BIT_OF(signal) & ASKS_TO_END) ||
	    !is_own(thread, call->args[0]) || (mask_change(SIG_BLOCK, 0) & BIT_OF(signal)))
		return result;
	if (thread->pid != 1 && thread->process->actions[signal - 1].handler == DEFAULT_HANDLER) {
		call_complete(call, &thread->regs, result);
		parting_begin(thread, signal);
	}
	return result;
}
